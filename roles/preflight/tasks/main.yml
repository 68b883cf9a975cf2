---
- name: Find the platform and API access
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    rolespec_validate: false
  vars:
    __cluster_facts_phase: preflight

- name: Take the cluster's lock # noqa: run-once[task]
  upkeep.cluster._maintenance_run:
    step: lock
    cluster: "{{ __upkeep_cluster }}"
  run_once: true
  when: __upkeep_changes_hosts | default(false)

- name: Inspect the recycler
  ansible.builtin.import_role:
    name: upkeep.cluster.recycler
    tasks_from: inspect
  when: "'masters' in group_names"

- name: Examine the host
  upkeep.cluster._examine_host:
    cluster: "{{ __upkeep_cluster }}"
    recycler: "{{ __recycler_verdict }}"
    phase: preflight
  register: __preflight_host

- name: Judge the hosts and the cluster, and plan # noqa: run-once[task]
  upkeep.cluster._preflight:
    cluster: "{{ __upkeep_cluster }}"
    phases: "{{ preflight_phases }}"
  run_once: true
  register: __upkeep_plan

- name: Hand out the plan
  ansible.builtin.import_tasks: hand_out.yml
