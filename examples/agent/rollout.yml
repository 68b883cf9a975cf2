---
- name: Roll out the example agent
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Roll it out, one node first
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: upkeep-example
        release: agent
        definition: "{{ lookup('ansible.builtin.template', 'agent.yaml.j2') }}"
        batches: [1, 100%]
