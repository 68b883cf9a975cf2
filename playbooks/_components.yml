---
# Private: each role decides for itself whether it is wanted.
- name: Upgrade the components
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Upgrade the components
      block:
        - name: Find the platform and API access
          ansible.builtin.import_role: { name: upkeep.cluster.cluster_facts, tasks_from: api }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: components }

        - name: Upgrade the template service broker
          ansible.builtin.import_role: { name: upkeep.cluster.template_service_broker }

        - name: Upgrade local volumes
          ansible.builtin.import_role: { name: upkeep.cluster.local_volume }

        - name: Roll the user's DaemonSets
          ansible.builtin.import_role: { name: upkeep.cluster.daemonsets }

        - name: Note the phase
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
          vars: { report_phase: done }
      rescue:
        - name: Report the failure
          ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: failure }
