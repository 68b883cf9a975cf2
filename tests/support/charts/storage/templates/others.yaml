apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MODE: {{ .Values.mode }}
  KUBERNETES: {{ .Capabilities.KubeVersion.Version }}
  HAS_POOLS: {{ .Capabilities.APIVersions.Has "storage.upkeep.test/v1/Pool" | quote }}
---
{{- $stored := dig "data" "PASSWORD" "" (lookup "v1" "Secret" .Release.Namespace "password") }}
apiVersion: v1
kind: Secret
metadata:
  name: password
data:
  PASSWORD: {{ $stored | default (printf "planted-value-%s" (randAlphaNum 12) | b64enc) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: storage
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: storage
rules:
  - apiGroups: [storage.upkeep.test]
    resources: [pools]
    verbs: [get{{ if ne .Values.mode "one" }}, list{{ end }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: storage
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: storage}
subjects:
  - {kind: ServiceAccount, name: storage, namespace: {{ .Release.Namespace }}}
---
apiVersion: storage.upkeep.test/v1
kind: Pool
metadata:
  name: default
spec:
  mode: {{ .Values.mode }}
{{- if .Values.metrics }}
---
apiVersion: v1
kind: Service
metadata:
  name: metrics
spec:
  selector: {app: controller}
  ports: [{port: 9090}]
{{- end }}
{{- range until (int .Values.dashboards) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboard-{{ . }}
data:
  dashboard.json: {{ repeat 500 "{}" | quote }}
{{- end }}
