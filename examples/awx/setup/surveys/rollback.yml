---
name: rollback
description: ""
spec:
  - variable: rollout_name
    question_name: DaemonSet
    question_description: The name of the DaemonSet whose last rollout is undone.
    type: text
    required: true
    default: node-agent
  - variable: rollout_namespace
    question_name: Namespace
    question_description: The DaemonSet's namespace.
    type: text
    required: true
    default: default
