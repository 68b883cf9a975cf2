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
  - variable: rollout_release
    question_name: Release
    question_description: If it is given, this release is rolled back in place of the DaemonSet.
    type: text
    required: false
    default: ""
  - variable: rollout_namespace
    question_name: Namespace
    question_description: Its namespace.
    type: text
    required: true
    default: default
