---
- name: Make a new backup folder
  upkeep.cluster._host_command:
    script: folder.sh
    argv: ["{{ __cluster_facts_settings.backup_dir }}"]
  register: __etcd_backup_made

- name: Save a snapshot, and check it
  ansible.builtin.include_tasks: "{{ role_path }}/tasks/{{ __cluster_facts_platform }}.yml"
  when: "'snapshot' in __etcd_backup_parts"

- name: Add the configuration, and finish the backup
  upkeep.cluster._host_command:
    script: finish.sh
    argv: "{{ [__etcd_backup_folder] + __etcd_backup_parts }}"
  register: __etcd_backup_finished

- name: Say where the backup is
  ansible.builtin.debug:
    msg: "{{ __etcd_backup_finished.stdout | trim }}"
