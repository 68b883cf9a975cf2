---
- name: Find the platform and API access
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts

- name: Inspect the recycler
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
    tasks_from: inspect
  when: "'masters' in group_names and __cluster_facts_platform != 'none'"

- name: Examine the host
  upkeep.cluster._examine_host:
    recycler: "{{ __recycler_verdict | default({}) }}"
  register: __preflight_host

- name: Look for the binaries at their URL # noqa: run-once[task]
  ansible.builtin.uri:
    url: "{{ __cluster_facts_settings.binaries.rstrip('/') }}/{{ item }}"
    method: HEAD
  loop: >-
    {{ ['kubeadm', 'kubelet', 'kubectl'] | product(['', '.sha256']) | map('join') | list
       if __cluster_facts_settings.binaries_are_remote else [] }}
  run_once: true
  check_mode: false
  failed_when: false
  register: __preflight_downloads

- name: Judge the hosts and the cluster # noqa: run-once[task]
  upkeep.cluster._preflight:
    phases: "{{ preflight_phases }}"
    downloads: "{{ __preflight_downloads.results | default([]) }}"
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  run_once: true
  register: __preflight_verdict

- name: Plan the upgrade
  ansible.builtin.import_tasks: plan.yml
