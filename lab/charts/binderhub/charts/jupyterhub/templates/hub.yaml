apiVersion: v1
kind: Secret
metadata:
  name: hub
data:
  values.yaml: {{ .Values | toYaml | b64enc }}
  proxy-token: {{ include "lab.proxyToken" . | b64enc }}
---
{{ include "lab.deployment" (dict "name" "hub" "image" .Values.hub.image "restartOn" .Values) }}
---
{{ include "lab.deployment" (dict "name" "proxy" "image" .Values.proxy.chp.image "restartOn" (list (include "lab.proxyToken" .) .Values.proxy.chp (dig "imagePullSecret" "create" false .Values.AsMap))) }}
---
{{ include "lab.service" (dict "name" "proxy-public" "component" "proxy" "service" .Values.proxy.service) }}
---
{{ include "lab.ingress" (dict "name" "jupyterhub" "service" "proxy-public" "ingress" .Values.ingress) }}
