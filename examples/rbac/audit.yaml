---
# What the playbook audit needs. With report_namespace, a RoleBinding there is enough, but then nodes are not seen.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: upkeep-audit
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, events, configmaps]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [daemonsets, controllerrevisions]
    verbs: [get, list]
---
# Releases and journals are Secrets. Without this, an audit says that it has not read them, cannot verify config that
# comes from a Secret, and withholds what a pod that names one has written.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: upkeep-audit-releases
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list]
  # And `get` on every other kind that a release holds.
  - apiGroups: [apps, batch]
    resources: [deployments, replicasets, statefulsets, jobs]
    verbs: [get, list]
