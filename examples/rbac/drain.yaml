---
# What `drain` needs beside rollout.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: upkeep-drain
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: ["", policy]
    resources: [pods, events, poddisruptionbudgets]
    verbs: [list]
  # To tell which pods belong together, and where they can run.
  - apiGroups: ["", apps, apps.openshift.io]
    resources:
      - daemonsets
      - deploymentconfigs
      - deployments
      - persistentvolumeclaims
      - persistentvolumes
      - replicasets
      - replicationcontrollers
      - statefulsets
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: upkeep-maintenance-lock
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [upkeep-maintenance-lock]
    verbs: [get, list, watch, update, delete]
