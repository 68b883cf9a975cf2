---
# Private: the recycler's file is on every master before anything restarts.
- name: Write the recycler's file on every master
  hosts: masters
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Write the recycler's file on every master
      block:
        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: recycler }

        - name: Write the file
          ansible.builtin.import_role: { name: upkeep.cluster.recycler, tasks_from: file }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }

- name: Upgrade the control plane
  hosts: masters
  gather_facts: false
  serial: 1
  tasks:
    - name: Upgrade the control plane
      block:
        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: control plane }

        - name: Upgrade this master
          ansible.builtin.import_role: { name: upkeep.cluster.control_plane_upgrade }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
