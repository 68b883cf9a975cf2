---
# Included, because a task that the caller's `when` skips would register over __upkeep_cluster.
- name: Find the platform and API access
  ansible.builtin.include_tasks: find.yml
  vars:
    __cluster_facts_source: "{{ inventory_hostname }}"
    __cluster_facts_are_borrowed: false
