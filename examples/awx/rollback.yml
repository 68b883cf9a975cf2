---
- name: Turn the survey's answers into a rollback
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Describe the rollback
      ansible.builtin.set_fact:
        daemonsets_rollouts:
          - name: "{{ rollout_name | trim }}"
            namespace: "{{ rollout_namespace | trim }}"
            state: rolled_back
        report_namespace: "{{ rollout_namespace }}"

- name: Roll back and report
  ansible.builtin.import_playbook: upkeep.cluster.upgrade_components
