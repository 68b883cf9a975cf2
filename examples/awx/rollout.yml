---
- name: Turn the survey's answers into a rollout
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Describe the rollout
      ansible.builtin.set_fact:
        daemonsets_rollouts:
          - src: "{{ omit if is_chart else source }}"
            chart_ref: "{{ source if is_chart else omit }}"
            release: "{{ rollout_release | default('') | trim or omit }}"
            namespace: "{{ rollout_namespace | trim }}"
            batches: "{{ rollout_batches | string | split(',') | map('trim') | list }}"
            soak: "{{ rollout_soak }}"
            isolate_config: "{{ rollout_isolate_config | default(omit) }}"
            pause_after: "{{ rollout_pause_after | default(omit) }}"
        report_namespace: "{{ rollout_namespace }}"
      vars:
        source: "{{ playbook_dir }}/manifests/{{ rollout_manifest | trim }}"
        is_chart: "{{ (source ~ '/Chart.yaml') is file }}"

- name: Roll out and report
  ansible.builtin.import_playbook: upkeep.cluster.upgrade_components
