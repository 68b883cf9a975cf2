---
- name: Run kubeadm upgrade
  upkeep.cluster._host_command:
    argv: "{{ ['kubeadm', 'upgrade'] + __control_plane_upgrade_steps.kubeadm + __cluster_facts_settings.kubeadm_args }}"
