---
- name: Upgrade behind a cordon
  block:
    - name: Note the phase
      ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
      vars: { report_phase: drain }
      when: __node_upgrade_is_reported | default(false)

    - name: Cordon
      upkeep.cluster._mark_node:
        state: started
      register: __node_upgrade_cordon

    - name: Run openshift_node_upgrade_pre_drain_hook
      ansible.builtin.include_tasks: "{{ __node_upgrade_hooks.node_pre_drain_hook }}"
      when: __node_upgrade_hooks.node_pre_drain_hook | default(none) is truthy

    - name: Drain
      upkeep.cluster._drain_node:
        node: "{{ __cluster_facts_node_name }}"
        platform: "{{ __cluster_facts_platform }}"
        timeout: "{{ __cluster_facts_settings.drain_timeout }}"
      delegate_to: "{{ groups.masters | first }}"
      register: __node_upgrade_drain

    - name: Note the phase
      ansible.builtin.import_role: { name: upkeep.cluster.report, tasks_from: phase }
      vars: { report_phase: upgrade }
      when: __node_upgrade_is_reported | default(false)

    - name: Run openshift_node_upgrade_pre_hook
      ansible.builtin.include_tasks: "{{ __node_upgrade_hooks.node_pre_hook }}"
      when: __node_upgrade_hooks.node_pre_hook | default(none) is truthy

    - name: Replace the pods of drain-only DaemonSets
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: "{{ item.namespace }}"
        name: "{{ item.name }}"
        nodes: ["{{ __cluster_facts_node_name }}"]
      loop: "{{ __node_upgrade_steps.pods }}"
      delegate_to: localhost
      become: false

    - name: Install the new version, and restart
      ansible.builtin.include_tasks: "{{ role_path }}/tasks/{{ __cluster_facts_platform }}.yml"
      when: __node_upgrade_steps.programs

    # OpenShift's Nodes report the same version for every patch.
    - name: Check the installed version
      upkeep.cluster._host_command:
        script: openshift_version.sh
        argv: ["{{ __cluster_facts_settings.target_version }}"]
      changed_when: false
      when: __cluster_facts_platform == 'openshift3'

    - name: Wait until the node is Ready on the new version
      upkeep.cluster._await_upgrade:
        since: "{{ __node_upgrade_stopped_at.stdout | default(0) | trim }}"
        restarted_at: "{{ (__node_upgrade_restart.stdout | default('0')).split() | last }}"
        excused: "{{ __node_upgrade_cordon.unwell }}"

    - name: Run openshift_node_upgrade_hook
      ansible.builtin.include_tasks: "{{ __node_upgrade_hooks.node_hook }}"
      when: __node_upgrade_hooks.node_hook | default(none) is truthy

    - name: Wait again, as the hook may have rebooted the node
      upkeep.cluster._await_upgrade:
        excused: "{{ __node_upgrade_cordon.unwell }}"
      when: __node_upgrade_hooks.node_hook | default(none) is truthy

    - name: Lift our cordon
      upkeep.cluster._mark_node:
        state: finished
        schedulable: "{{ __cluster_facts_settings.schedulable }}"

  rescue:
    # A node that nothing was done to needs no mark.
    - name: Lift our cordon, unless the node is broken
      upkeep.cluster._mark_node:
        state: >-
          {{ 'failed' if __node_upgrade_cordon.resumed | default(true)
                         or __node_upgrade_drain | default({'failed': true}) is succeeded else 'absent' }}
      failed_when: false
      register: __node_upgrade_release

    - name: Fail with the cause
      ansible.builtin.fail:
        msg: |-
          {{ ansible_failed_result.results | default([ansible_failed_result]) | select('failed')
             | map(attribute='msg', default='A task failed.') | join(' ') }}
          {{ __cluster_facts_node_name }} is
          {{- ' still cordoned.' if __node_upgrade_release.cordoned | default(true) else ' schedulable again.' }}
