---
- name: Find the platform and API access
  ansible.builtin.import_role:
    name: upkeep.cluster.cluster_facts
    rolespec_validate: false

- name: Maintain the node
  ansible.builtin.import_tasks: maintain.yml
