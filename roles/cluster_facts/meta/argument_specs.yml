---
argument_specs:
  main:
    short_description: Find a host's platform, node name and API access
    description:
      - Reads the inventory's variables and identifies the host, for the other roles. It changes nothing.
      - These are the variables of the playbooks, beside those of the roles C(preflight), C(etcd_backup), C(recycler) and C(report). All
        work from the inventory and from C(-e).
      - Empty text counts as unset, and a comment after a value is dropped. Quote a version such as V(3.10), which INI and YAML read as 3.1.
      - Batch sizes, the label and the disabled checks hold for the whole run, so set them for all hosts.
      - A hook is a task file, and must be safe to repeat. A relative path starts at the inventory's folder, or else at the current one.
        Hooks run only on hosts that have that step to do, never in check mode, and node hooks never on masters. No facts are gathered.
    options:
      upkeep_kubeconfig: &kubeconfig
        type: raw
        description:
          - A kubeconfig on the controller, as a path or a dictionary. The file may be under Ansible Vault.
          - The default is what the inventory plugin has used, or what the C(K8S_AUTH_*) variables give, or else the first master's admin
            kubeconfig. With no masters, it is the default kubeconfig.
          - In an audit of many clusters, each host needs this or O(upkeep_context), and a relative path starts in the inventory's folder.
      upkeep_context: &context
        type: str
        version_added: 0.2.0
        description: A context of O(upkeep_kubeconfig), or else of the default kubeconfig.
      upkeep_api_host: &api_host
        type: str
        description: The API server's address, where the controller cannot reach the one in the kubeconfig.
      upkeep_wait_timeout:
        type: raw
        version_added: 0.2.0
        description:
          - Seconds without progress, in each wait for a control plane, a node or workloads. When unset, V(300).
          - A reboot gets twice as long.
      upkeep_ignore_workloads:
        type: raw
        version_added: 0.2.0
        description:
          - Patterns of C(NAMESPACE/NAME), such as V(shop/web) or V(ci-*/*).
          - These are not waited for, and may lose their last ready pod. Their budgets still hold.
      upkeep_health_checks:
        type: raw
        version_added: 0.2.0
        description:
          - A list of C(prometheus) and C(command) checks, as in the C(checks) of M(upkeep.cluster.k8s_daemonset_rollout).
          - The controller makes them before the first change, after each control plane, and after each batch of nodes. A failure stops the
            run with no node cordoned and nothing undone, whatever the failure percentage.
          - C($nodes) are the nodes that this run has done, and C($pods) the pods now on the last batch. Before the first change, they are
            all nodes and the pods of C(kube-system).
      upkeep_stop_at:
        type: raw
        version_added: 0.2.0
        description:
          - A duration from the run's start (V(90m), V(2h30m)), or a time with its zone (V(2027-01-09T05:00Z), V(05:00 Europe/Oslo)). A time
            with no date is the next such time.
          - No control plane or batch starts unless it would end by then. That goes by the longest one like it in this run, and by how long
            its slowest pod took to start. A run's first batch has only the latter, and may overrun.
          - The run then ends before the components, with exit code 0 and the outcome C(paused). The same command goes on.
      upkeep_patch_reboot:
        type: raw
        version_added: 0.2.0
        description:
          - For C(patch_nodes). V(if_needed) when unset. V(always) drains and reboots every node, also one with nothing to install. V(never)
            warns of each reboot that is due.
      upkeep_patch_tasks:
        type: raw
        version_added: 0.2.0
        description:
          - For C(patch_nodes). A task file, found as a hook is, to run on every drained node in place of apt's or dnf's upgrade.
          - It must be safe to repeat. It can ask for a reboot by making C(/run/reboot-required), or reboot by itself.
      upkeep_restore_from:
        type: raw
        version_added: 0.2.0
        description: For C(restore_control_plane). The name of a backup. When unset, the backups are listed.
      upkeep_audit_timeout:
        type: raw
        version_added: 0.2.0
        description: For an C(audit) of many clusters. Seconds for all the reads of one. When unset, V(120).
      openshift_deployment_type:
        type: raw
        description: V(origin) or V(openshift-enterprise). OpenShift 3.11 needs it.
      deployment_type:
        type: raw
        description: The older name of O(openshift_deployment_type).
      openshift_release:
        type: raw
        description: V(3.11). Any other is refused.
      openshift_pkg_version:
        type: raw
        description: The target on OpenShift, such as V(-3.11.200). It implies O(openshift_image_tag).
      openshift_image_tag:
        type: raw
        description: The target on OpenShift, such as V(v3.11.200). It implies O(openshift_pkg_version).
      oreg_url:
        type: raw
        description: The pattern of OpenShift's image names. When unset, that of openshift-ansible.
      openshift_use_crio:
        type: raw
        description: Whether OpenShift's images are pulled with C(crictl). When unset, false.
      openshift_master_api_port:
        type: raw
        description: Accepted, and has no effect.
      openshift_kubelet_name_override:
        type: raw
        description: The Node's name. When unset, the kubelet's C(--hostname-override), or else the host name.
      openshift_schedulable:
        type: raw
        description: False leaves the node cordoned after its upgrade.
      openshift_upgrade_nodes_serial:
        type: raw
        description:
          - The largest batch, as a number, a percentage of the nodes that are left to do, or a list of them. When unset, V(1).
          - A batch is made smaller where it would hold every node that a replicated workload can run on.
      openshift_upgrade_nodes_max_fail_percentage:
        type: raw
        description: The run stops when more of a batch fails, or all of it. When unset, V(0).
      openshift_upgrade_nodes_label:
        type: raw
        description: A label selector for the nodes that are not masters.
      openshift_upgrade_nodes_drain_timeout:
        type: raw
        description: Seconds for one drain. When unset or 0, V(1800).
      openshift_rolling_restart_mode:
        type: raw
        description: V(services) when unset. V(system) also reboots each master after its control plane changes.
      openshift_disable_check:
        type: raw
        description: Preflight checks to skip, separated by commas; docs/upgrading.md lists them. Other names are ignored.
      openshift_certificate_expiry_warning_days:
        type: raw
        description: A certificate that ends within this many days is a finding of preflight and audits. When unset, V(183).
      openshift_certificate_expiry_fail_on_warn:
        type: raw
        description: Whether such a certificate stops the upgrade. When unset, true.
      openshift_etcd_backup:
        type: raw
        description: Whether an upgrade takes a backup. When unset, true.
      openshift_master_upgrade_pre_hook:
        type: raw
        description: Runs before anything on that master restarts. In C(patch_nodes), after the cordon.
      openshift_master_upgrade_hook:
        type: raw
        description:
          - Runs after the recycler and the new kubeadm, before the new control plane starts.
          - In C(patch_nodes), after the packages and before the reboot.
      openshift_master_upgrade_post_hook:
        type: raw
        description: Runs when the new control plane is healthy. In C(patch_nodes), once the workloads are back.
      openshift_node_upgrade_pre_drain_hook:
        type: raw
        description: Runs after the cordon.
      openshift_node_upgrade_pre_hook:
        type: raw
        description: Runs after the drain.
      openshift_node_upgrade_hook:
        type: raw
        description: Runs when the node is Ready again, and still cordoned. It may reboot.
      openshift_node_upgrade_post_hook:
        type: raw
        description: Runs after the uncordon, once the workloads are back.
      openshift_hosted_manage_router:
        type: raw
        version_added: 0.2.0
        description: False leaves OpenShift's routers on their image.
      openshift_hosted_manage_registry:
        type: raw
        version_added: 0.2.0
        description: False leaves OpenShift's registry on its image.
      openshift_hosted_router_registryurl:
        type: raw
        version_added: 0.2.0
        description: The pattern of the routers' image, in place of O(oreg_url).
      openshift_hosted_registry_registryurl:
        type: raw
        version_added: 0.2.0
        description: The pattern of the registry's image, in place of O(oreg_url).
  api:
    short_description: Find the platform and API access for a play on localhost
    description: Takes them from the first master. With no group C(masters), the platform is C(none).
    options:
      upkeep_kubeconfig: *kubeconfig
      upkeep_context: *context
      upkeep_api_host: *api_host
