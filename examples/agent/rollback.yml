---
- name: Roll the example agent back
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Call off its canary, or else return to the revision before
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: upkeep-example
        release: agent
        state: rolled_back
