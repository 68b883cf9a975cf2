---
# Private: the first plays of every upgrade.
- name: Check the inventory
  hosts: "{{ [] if groups.masters | default([]) else ['localhost'] }}"
  gather_facts: false
  tasks:
    - name: Check the inventory
      block:
        - name: Stop without masters
          ansible.builtin.fail:
            msg: >-
              The inventory has no host in the group masters. Check -i, and any warning above about parsing it.
              Only upkeep.cluster.upgrade_components works without hosts.
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }

- name: Preflight
  hosts: "{{ ['masters', 'etcd', 'nodes'] | select('in', groups) | list }}"
  gather_facts: false
  tasks:
    - name: Preflight
      block:
        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: preflight }

        - name: List every problem, and plan the upgrade
          ansible.builtin.import_role: { name: upkeep.cluster.preflight }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
