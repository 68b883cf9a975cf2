---
# no_log would hide a failure's cause too, so the next task tells it.
- name: Find API access
  upkeep.cluster._api_access:
    host: "{{ __cluster_facts_source }}"
    from_master: "{{ groups.masters | default([]) | length > 0 }}"
  delegate_to: "{{ (groups.masters | default([]) or [inventory_hostname]) | first }}"
  run_once: true
  no_log: true
  failed_when: false
  register: __cluster_facts_access

- name: Stop without API access
  ansible.builtin.fail:
    msg: >-
      No API credentials from {{ groups.masters | default([inventory_hostname]) | first }}:
      {{ __cluster_facts_access.msg | trim }}. Mend that, or set upkeep_kubeconfig.
  run_once: true
  when: __cluster_facts_access.api is not defined

# set_fact, unlike a module's ansible_facts, never reaches a fact cache on disk.
- name: Keep the facts in memory
  ansible.builtin.set_fact:
    __cluster_facts_identity: "{{ __cluster_facts_found.identity if __cluster_facts_found.node_name else {} }}"
    __cluster_facts_are_own: "{{ __cluster_facts_of_this_host | default(false) }}"
    __cluster_facts_platform: "{{ __cluster_facts_found.platform }}"
    __cluster_facts_node_name: "{{ __cluster_facts_found.node_name }}"
    __cluster_facts_settings: "{{ __cluster_facts_found.settings }}"
    __cluster_facts_api: "{{ __cluster_facts_access.api }}"
  no_log: true
