---
# Private: the upgrade is finished when the cluster shows it.
- name: Verify the versions that run
  hosts: "{{ hostvars.localhost.__upkeep_plays.hosts | default([]) }}"
  gather_facts: false
  tasks:
    - name: Verify
      ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: guard }
      vars: { __report_role: upkeep.cluster.node_upgrade, __report_entry: verify }
