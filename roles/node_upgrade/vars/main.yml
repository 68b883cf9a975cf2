---
__node_upgrade_steps: "{{ __preflight_steps | mandatory('Run the role upkeep.cluster.preflight first.') }}"
__node_upgrade_cache: /var/cache/upkeep/{{ __cluster_facts_settings.target_version }}
__node_upgrade_files: [kubeadm, kubeadm.sha256, kubelet, kubelet.sha256, kubectl, kubectl.sha256]
# As in openshift-ansible, masters run no node hook.
__node_upgrade_hooks: "{{ {} if 'masters' in group_names else __cluster_facts_settings }}"
