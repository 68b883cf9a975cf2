---
# Private: comes before the first drain, and after the recycler, as it needs a working controller manager.
- name: Stage
  hosts: "{{ ['masters', 'etcd', 'nodes'] | select('in', groups) | list }}"
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Stage
      block:
        - name: Stage the drain-only DaemonSets
          ansible.builtin.import_role: { name: upkeep.cluster.node_upgrade, tasks_from: stage }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
