---
# What a task with `release` needs beside rollout.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: upkeep-release
rules:
  - apiGroups: [apps, batch]
    resources: [deployments, statefulsets, jobs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
