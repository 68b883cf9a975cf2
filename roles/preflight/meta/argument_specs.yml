---
argument_specs:
  main:
    short_description: List every problem that stands in the way of an upgrade
    description:
      - Runs on the hosts of C(masters), C(etcd) and C(nodes) together, and changes nothing.
      - It also prints the plan, which the roles that upgrade then follow.
      - Its checks follow. C(openshift_disable_check) turns off any but the first four, and the last six are for kubeadm. A check that could
        not run warns. When no host is to be upgraded, those from C(package_availability) on only warn, and so do a host's own findings if
        it stays as it is.
      - C(inventory) finds unreachable hosts, hosts that match no Node, missing hook files and a label that selects nothing. It warns of
        Nodes with no host, and of variables that are misspelt or not honoured.
      - C(platform) finds a host of another kind or release, or one not reached as root.
      - C(api) finds an API server that the controller cannot reach.
      - C(version_skew) finds a downgrade, a skipped minor, and a kubelet that is too far behind or would pass a control plane.
      - C(recycler) finds flags that name a missing or invalid file. It only warns if this run repairs it.
      - C(static_pods) finds backups and duplicates in the kubelet's manifest folder.
      - C(package_availability) finds packages that the repository lacks, and binaries that are missing or fail their checksum.
      - C(disk_availability) wants 1 GiB in C(/var/lib), 512 MiB in C(/var/cache) and in the kubelet's folder, twice etcd's size in the
        backup folder and beside its data, and once its size in C(/etc/kubernetes/tmp).
      - C(certificate_expiry) finds expired certificates, and those that end soon and that kubeadm will not renew.
      - C(node_health) finds nodes to be upgraded that are not Ready.
      - C(control_plane_health) finds an API server, controller manager or scheduler whose pod is not ready.
      - C(etcd_health) finds an API server that cannot use etcd, and a member that is not ready. On kubeadm also one that is unhealthy, a
        learner or has an alarm, and for an external etcd a missing C(etcdctl) or C(etcdutl).
      - C(disruption_budgets) finds budgets that allow no eviction on a node to be drained. One that an operator owns only warns, as the
        cordon may release it.
      - C(hand_edits) finds what the static pods and the kubelet's C(config.yaml) have beyond kubeadm's ConfigMaps and your patches, as
        kubeadm would drop it. It only warns of a setting that is missing or that a patch changes, and of a file that the upgrade leaves. If
        the new kubeadm is installed already, a default that it has given up looks like an edit.
      - C(removed_settings) has the target's own programs judge flags, feature gates, admission plugins and controllers. It blocks until
        each place that it names is mended, the live files included.
      - C(removed_apis) reads each API server's count of deprecated requests since its start. It blocks on a removed API that is watched now
        though a newer version is preferred, and warns of other calls, but for those of the garbage collector and the namespace controller.
      - C(cgroup_version) finds cgroup v1 where the target kubelet refuses it. To stay on it, set C(failCgroupV1) to false and have kubeadm
        ignore C(SystemVerification).
      - C(etcd_version) finds a step that skips a minor of etcd. It warns of a step to 3.6 from before 3.5.26, and of an etcd newer than the
        target's.
      - C(kubeadm_args) finds a host that lacks the C(--config) file or the patches folder that O(upkeep_kubeadm_args) names.
    options:
      preflight_phases:
        type: list
        elements: str
        choices: [control_plane, nodes]
        default: [control_plane, nodes]
        description: The parts of the upgrade that will follow. V(control_plane) includes the masters' kubelets.
      upkeep_kubernetes_version:
        type: raw
        description:
          - The kubeadm target in full, such as V(1.34.3). Without a target, hosts keep their version.
          - A host uses apt or dnf, whichever installed its kubelet. apt's packages are held afterwards, dnf's excludes
            stay, and its version locks move. Another repository that is down does not matter.
          - A source whose address has C(core:/stable:/v1.33) or the like moves to the target's minor. Of one for each
            minor, only the nearest below moves, and none if the target has one. Any other must offer the target as it
            is.
      upkeep_kubernetes_via:
        type: raw
        version_added: 0.2.0
        description:
          - Full versions to pass through, one for each minor between the cluster's and the target.
          - Each needs 512 MiB more in C(/var/cache), and room for one more backup. Versions that the cluster has passed
            are left out.
          - Without it, workers that are several minors behind their control plane go straight to the target, with a
            warning.
      upkeep_kubernetes_binaries:
        type: str
        description:
          - In place of packages, a folder on the controller or a URL, with C(kubeadm), C(kubelet) and C(kubectl), each
            beside its C(.sha256). V({version}) in it stands for each version.
          - Set it by group where architectures differ.
      upkeep_kubeadm_args:
        type: raw
        description:
          - Further arguments for every C(kubeadm upgrade), as a list or as one line.
          - One master runs C(upgrade apply), and every other host C(upgrade node). Each gets the flags and skipped
            phases that the new kubeadm says it takes. One that neither takes is refused, or stops the run at the first
            worker if only workers are left.
          - Beside C(--config), kubeadm refuses flags such as C(--force) and C(--patches), so put those settings in the
            file.
