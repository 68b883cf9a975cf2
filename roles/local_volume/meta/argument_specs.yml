---
argument_specs:
  main:
    short_description: Install, update or remove LocalVolumes, without the operator
    description:
      - Runs on localhost against the API. Variables are read from the play, or else from the first master.
      - It never deletes a claim, a volume or data.
    options:
      local_volume_resources:
        type: raw
        description:
          - LocalVolume objects, as a list, a single one or YAML text. When unset, the role does nothing.
          - One that leaves the list stays in the cluster.
      local_volume_state:
        type: str
        choices: [present, absent]
        description:
          - Whether the listed LocalVolumes should exist. When unset, V(present).
          - For V(absent), their names are enough.
      local_volume_namespace:
        type: str
        description: The namespace of LocalVolumes that name none. When unset, V(local-storage).
      local_volume_provisioner_image:
        type: str
        description:
          - When unset, V(quay.io/openshift/origin-local-storage-static-provisioner).
          - Pin a tag, as a moving one is not noticed.
      local_volume_diskmaker_image:
        type: str
        description:
          - When unset, V(quay.io/openshift/origin-local-storage-diskmaker:4.5). Those from 4.6 on do not start in this
            pod.
          - When unset, a DaemonSet that has pods available on the untagged image keeps it.
      local_volume_strategy:
        type: str
        choices: [auto, recreate]
        description: Roll in place (V(auto), when unset), or remove the pods and install them again (V(recreate)).
      local_volume_rollout_options:
        type: dict
        description:
          - How the pods are rolled.
          - Any of C(batches), C(max_unavailable), C(topology_key), C(soak), C(max_pod_failures), C(max_failed_nodes),
            C(canary_selector), C(checks), C(prepull), C(on_selector_change), C(rollback) and C(wait_timeout) of
            M(upkeep.cluster.k8s_daemonset_rollout).
