---
- name: Install {{ __node_upgrade_programs | join(', ') }}
  upkeep.cluster._host_command:
    script: "{{ __node_upgrade_steps.host.source }}.sh"
    argv: "{{ ['install', __cluster_facts_settings.target_version] + __node_upgrade_programs }}"
