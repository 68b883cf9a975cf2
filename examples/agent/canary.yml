---
- name: Try a new image of the example agent
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Pause after one node, or promote that canary
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: upkeep-example
        release: agent
        definition: "{{ lookup('ansible.builtin.template', 'agent.yaml.j2') }}"
        batches: [1, 100%]
        pause_after: "{{ omit if promote | default(false) | bool else 1 }}"
