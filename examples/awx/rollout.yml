---
- name: Turn the survey's answers into a rollout
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Describe the rollout
      ansible.builtin.set_fact:
        daemonsets_rollouts:
          - src: "{{ playbook_dir }}/manifests/{{ rollout_manifest | trim }}"
            namespace: "{{ rollout_namespace | trim }}"
            batches: "{{ rollout_batches | string | split(',') | map('trim') | list }}"
            soak: "{{ rollout_soak }}"
        report_namespace: "{{ rollout_namespace }}"

- name: Roll out and report
  ansible.builtin.import_playbook: upkeep.cluster.upgrade_components
