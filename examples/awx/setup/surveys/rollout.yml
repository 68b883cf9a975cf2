---
name: rollout
description: ""
spec:
  - variable: rollout_manifest
    question_name: Manifest
    question_description: A file, a folder or a chart's folder in the project's manifests folder.
    type: text
    required: true
    default: node-agent.yaml
  - variable: rollout_namespace
    question_name: Namespace
    question_description: It must exist, or be part of the manifest.
    type: text
    required: true
    default: default
  - variable: rollout_release
    question_name: Release
    question_description: A name for its objects as a whole. A chart needs one.
    type: text
    required: false
    default: ""
  - variable: rollout_batches
    question_name: Batches
    question_description: Numbers of nodes or percentages, separated by commas. The last one repeats.
    type: text
    required: true
    default: 1, 10%, 100%
  - variable: rollout_soak
    question_name: Soak time
    question_description: Seconds for which each batch must stay healthy.
    type: integer
    required: true
    default: 30
    min: 0
    max: 86400
