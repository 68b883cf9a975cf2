---
- name: Fetch the binaries
  when: __node_upgrade_steps.host.source == 'binaries'
  ansible.builtin.include_tasks: kubeadm_binaries.yml

- name: Have the new programs ready
  upkeep.cluster._host_command:
    script: "{{ __node_upgrade_steps.host.source }}.sh"
    argv: [download, "{{ __cluster_facts_settings.target_version }}", kubeadm, kubelet, kubectl]
