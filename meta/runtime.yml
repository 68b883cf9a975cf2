---
requires_ansible: ">=2.16.0"
action_groups:
  api:
    - _report_event
    - _report_write
    - k8s_daemonset_info
    - k8s_daemonset_rollout
    - _template_service_broker
    - _local_volume
    - _daemonsets
    - _recycler
    - _preflight
    - _mark_node
    - _drain_node
    - _await_upgrade
    - _openshift3_stage
    - _openshift3_control_plane
