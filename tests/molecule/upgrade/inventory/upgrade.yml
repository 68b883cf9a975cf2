---
OSEv3:
  vars:
    scratch: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
    upkeep_kubernetes_version: "{{ lookup('ansible.builtin.env', 'UPKEEP_TEST_NEW') }}"
    upkeep_kubeadm_args:
      - --etcd-upgrade=false
      - --patches=/kind/patches
      - --ignore-preflight-errors=CoreDNSUnsupportedPlugins,CoreDNSMigration
    upkeep_report_dir: "{{ scratch }}/reports"
    recycler_image: upkeep.test/busybox:1
    daemonsets_rollouts:
      - src: "{{ scratch }}/network.json"
    openshift_master_upgrade_pre_hook: "{{ scratch }}/master_pre.yml"
    openshift_master_upgrade_hook: "{{ scratch }}/master.yml"
    openshift_master_upgrade_post_hook: "{{ scratch }}/master_post.yml"
    openshift_node_upgrade_pre_drain_hook: "{{ scratch }}/node_pre_drain.yml"
    openshift_node_upgrade_pre_hook: "{{ scratch }}/node_pre.yml"
    openshift_node_upgrade_hook: "{{ scratch }}/node.yml"
    openshift_node_upgrade_post_hook: "{{ scratch }}/node_post.yml"
