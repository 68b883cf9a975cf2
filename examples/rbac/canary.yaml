---
# What `checks` and `canary_selector` need beside rollout.yaml. `pause_after` and `isolate_config` need nothing more.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: upkeep-checks
rules:
  - apiGroups: [""]
    resources: [pods/proxy]  # for `http`
    verbs: [get]
  - apiGroups: [""]
    resources: [services/proxy]  # for `prometheus` with `service`, in that Service's namespace
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: upkeep-canary-selector
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
