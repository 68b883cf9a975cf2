---
requires_ansible: ">=2.16.0"
action_groups:
  api:
    - k8s_daemonset_info
    - k8s_daemonset_rollout
