---
# Private: only the nodes that have something left to do.
- name: Upgrade the nodes
  hosts: "{{ hostvars.localhost.__preflight_plays.workers | default([]) }}"
  gather_facts: false
  serial: "{{ hostvars.localhost.__preflight_plays.serial | default(1) }}"
  max_fail_percentage: "{{ hostvars.localhost.__preflight_plays.max_fail_percentage | default(0) }}"
  vars:
    __node_upgrade_is_reported: true
  tasks:
    - name: Upgrade the nodes
      block:
        - name: Upgrade this node
          ansible.builtin.import_role: { name: upkeep.cluster.node_upgrade }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
