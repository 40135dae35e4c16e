{{- define "lab.deployment" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .name }}
spec:
  replicas: 1
  selector:
    matchLabels: {component: {{ .name }}}
  template:
    metadata:
      labels: {component: {{ .name }}}
      annotations:
        checksum/config: {{ .restartOn | toJson | sha256sum | quote }}
    spec:
      containers:
        - name: {{ .name }}
          image: {{ printf "%s:%s" .image.name .image.tag | quote }}
{{- end }}

{{- define "lab.service" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}
spec:
  type: {{ .service.type }}
  selector: {component: {{ .component }}}
  {{- with .service.loadBalancerIP }}
  loadBalancerIP: {{ . }}
  {{- end }}
  ports:
    - port: 80
      {{- with .service.nodePort | default (dig "nodePorts" "http" nil .service) }}
      nodePort: {{ . }}
      {{- end }}
{{- end }}

{{- define "lab.ingress" -}}
{{- if .ingress.enabled -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ .name }}
  annotations: {{ toJson .ingress.annotations }}
spec:
  tls: {{ toJson .ingress.tls }}
  {{- with .ingress.ingressClassName }}
  ingressClassName: {{ quote . }}
  {{- end }}
  rules:
    {{- range .ingress.hosts }}
    - host: {{ quote . }}
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: {{ $.service }}, port: {number: 80}}}}
    {{- end }}
{{- end }}
{{- end }}

{{- /*
  As in the real chart, each use draws its own token until the Secret exists.
  So without a given token, the first upgrade after an install restarts the proxy.
*/ -}}
{{- define "lab.proxyToken" -}}
{{- $stored := dig "data" "proxy-token" "" (lookup "v1" "Secret" .Release.Namespace "hub") | b64dec }}
{{- .Values.proxy.secretToken | default $stored | default (randAlphaNum 64) }}
{{- end }}
