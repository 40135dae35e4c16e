apiVersion: v1
kind: Secret
metadata:
  name: binder-secret
data:
  values.yaml: {{ pick .Values "config" "imageBuilderType" "registry" | toYaml | b64enc }}
---
{{ include "lab.deployment" (dict "name" "binder" "image" .Values.image "restartOn" .Values.config) }}
---
{{ include "lab.service" (dict "name" "binder" "component" "binder" "service" .Values.service) }}
---
{{ include "lab.ingress" (dict "name" "binderhub" "service" "binder" "ingress" .Values.ingress) }}
