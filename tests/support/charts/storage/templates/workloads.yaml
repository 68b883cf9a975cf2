{{- range $name, $kind := dict "controller" "Deployment" "store" "StatefulSet" "agent" "DaemonSet" }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
spec:
  {{- if ne $kind "DaemonSet" }}
  replicas: 2
  {{- end }}
  {{- if eq $kind "StatefulSet" }}
  serviceName: store
  {{- end }}
  selector:
    matchLabels: {app: {{ $name }}}
  template: {{- include "pod" (dict "name" $name "Values" $.Values) | nindent 4 }}
{{- end }}
{{- if .Values.job }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  backoffLimit: 0
  template: {{- include "pod" (dict "name" "migrate" "once" true "Values" .Values) | nindent 4 }}
{{- end }}
