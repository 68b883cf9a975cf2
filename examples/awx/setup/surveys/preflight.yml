---
name: preflight
description: ""
spec:
  - variable: upkeep_kubernetes_version
    question_name: Kubernetes version
    question_description: In full, such as 1.34.3. Leave it empty to keep the hosts' version, and on OpenShift 3.11.
    type: text
    required: false
    default: ""
