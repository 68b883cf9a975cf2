---
- name: Save an etcd snapshot, and check it
  upkeep.cluster._host_command:
    script: kubeadm_snapshot.sh
    argv: ["{{ __etcd_backup_folder }}/etcd.db", "{{ __cluster_facts_node_name }}"]
