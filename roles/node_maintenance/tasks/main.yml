---
- name: Find the platform and API access
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    rolespec_validate: false

- name: Pause if time is up
  ansible.builtin.include_tasks: stop_at.yml
  when: __upkeep_cluster.settings.stop_at is truthy

- name: Maintain the node
  ansible.builtin.import_tasks: maintain.yml

- name: Wait for the workloads
  ansible.builtin.import_tasks: workloads.yml

- name: Check the cluster's health
  ansible.builtin.include_tasks: health_checks.yml
  when: __upkeep_cluster.settings.health_checks is truthy
