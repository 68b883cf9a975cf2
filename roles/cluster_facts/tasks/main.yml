---
- name: Identify the host and read its variables
  upkeep.cluster._cluster_facts:
    host: "{{ inventory_hostname }}"
  register: __cluster_facts_found

- name: Find API access and keep the facts
  ansible.builtin.import_tasks: keep.yml
  vars:
    __cluster_facts_source: "{{ inventory_hostname }}"
    __cluster_facts_of_this_host: true
