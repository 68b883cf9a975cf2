---
# Private: the first plays of every upgrade.
- name: Check the inventory
  hosts: "{{ [] if groups.masters | default([]) else ['localhost'] }}"
  gather_facts: false
  tasks:
    - name: Stop without masters
      ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: guard }
      vars: { __report_role: upkeep.cluster.preflight, __report_entry: no_masters }

- name: Preflight
  hosts: "{{ ['masters', 'etcd', 'nodes'] | select('in', groups) | list }}"
  gather_facts: false
  tasks:
    - name: List every problem, and plan the upgrade
      ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: guard }
      vars: { __report_role: upkeep.cluster.preflight }
