---
# For the playbooks, which have found the API already.
- name: Bring the local volumes up to date
  upkeep.cluster._local_volume:
    cluster: "{{ __upkeep_cluster }}"
    phase: components
  delegate_to: localhost
  become: false
