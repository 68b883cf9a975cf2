---
- name: Take the facts of the first master, if there is one
  when: not __cluster_facts_are_own | default(false)
  vars:
    __cluster_facts_source: "{{ (groups.masters | default([]) or [inventory_hostname]) | first }}"
  block:
    - name: Identify the first master and read its variables
      upkeep.cluster._cluster_facts:
        host: "{{ __cluster_facts_source }}"
        examine: "{{ groups.masters | default([]) | length > 0 }}"
      delegate_to: "{{ __cluster_facts_source }}"
      register: __cluster_facts_found

    - name: Find API access and keep the facts
      ansible.builtin.import_tasks: keep.yml
