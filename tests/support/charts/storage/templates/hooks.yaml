{{- if .Values.hooks }}
{{- range $name, $phases := dict "before" "pre-upgrade" "after" "post-install,post-upgrade" "farewell" "pre-delete" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: {{ $phases }}
spec:
  backoffLimit: 0
  template: {{- include "pod" (dict "name" $name "once" true "Values" $.Values) | nindent 4 }}
{{- end }}
{{- end }}
