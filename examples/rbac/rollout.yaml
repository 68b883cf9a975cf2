---
# All that k8s_daemonset_rollout needs to roll DaemonSets, ConfigMaps and Secrets in one namespace.
# Add get, create, patch and delete for each other kind in your manifests.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: upkeep-rollout
rules:
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [list, delete]
  - apiGroups: [""]
    resources: [configmaps, secrets]  # also the lock, the journal and the fingerprint's key
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch, delete]
  # To keep a ConfigMap or Secret that another workload still names.
  - apiGroups: ["", apps, batch, apps.openshift.io]
    resources: [replicationcontrollers, deployments, replicasets, statefulsets, jobs, cronjobs, deploymentconfigs]
    verbs: [list]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
