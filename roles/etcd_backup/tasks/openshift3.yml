---
- name: Save an etcd snapshot, and check it
  upkeep.cluster._host_command:
    script: openshift3_snapshot.sh
    argv: ["{{ __etcd_backup_folder }}/etcd.db"]
