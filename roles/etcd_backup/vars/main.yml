---
__etcd_backup_folder: "{{ __etcd_backup_made.stdout | trim }}"
__etcd_backup_is_member: >-
  {{ inventory_hostname in (groups.masters if __cluster_facts_platform != 'openshift3'
                            else groups.etcd | default([]) or groups.masters[:1]) }}
__etcd_backup_parts: >-
  {{ (['snapshot'] if __etcd_backup_is_member | bool else [])
     + (['configuration'] if __etcd_backup_is_member | bool or 'masters' in group_names else []) }}
