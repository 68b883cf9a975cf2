---
# Private: comes after every control plane, as no kubelet may be newer than an API server.
- name: Upgrade the masters' kubelets
  hosts: "{{ hostvars.localhost.__preflight_plays.master_nodes | default([]) }}"
  gather_facts: false
  serial: 1
  vars:
    __node_upgrade_is_reported: true
  tasks:
    - name: Upgrade the masters' kubelets
      block:
        - name: Upgrade this node
          ansible.builtin.import_role: { name: upkeep.cluster.node_upgrade }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
