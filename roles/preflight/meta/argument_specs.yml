---
argument_specs:
  main:
    short_description: List every problem that stands in the way of an upgrade
    description:
      - Runs on the hosts of C(masters), C(etcd) and C(nodes) together, and changes nothing.
      - It also prints the plan, which the roles that upgrade then follow.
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
