---
- name: Stage OpenShift's own DaemonSets
  module_defaults:
    group/upkeep.cluster.api: "{{ __cluster_facts_api }}"
  block:
    - name: Give sdn, ovs and sync the new node image
      upkeep.cluster._openshift3_stage:
        image: "{{ __cluster_facts_settings.images.node }}"
      register: __node_upgrade_staged

    - name: Wait until sync has rolled
      upkeep.cluster.k8s_daemonset_rollout:
        namespace: openshift-node
        name: sync
      delegate_to: localhost
      become: false
      when: __node_upgrade_staged.has_sync
