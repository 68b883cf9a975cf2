---
# Private: what is done on all hosts at once, before anything restarts.
- name: Prepare
  hosts: "{{ ['masters', 'etcd', 'nodes'] | select('in', groups) | list }}"
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Prepare
      block:
        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: download }
          when: __preflight_steps.downloads

        - name: Download the new version
          ansible.builtin.import_role: { name: upkeep.cluster.node_upgrade, tasks_from: download }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: backup }
          when: __preflight_steps.backup

        - name: Back up etcd
          ansible.builtin.import_role: { name: upkeep.cluster.etcd_backup }
          when: __preflight_steps.backup

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
