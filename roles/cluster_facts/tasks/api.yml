---
- name: Take the facts of the first master, if there is one
  ansible.builtin.include_tasks: find.yml
  vars:
    __cluster_facts_source: "{{ __cluster_facts_master }}"
    __cluster_facts_are_borrowed: true
  when: not __upkeep_cluster.is_own | default(false)
