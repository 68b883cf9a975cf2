---
argument_specs:
  main:
    short_description: Roll out your own list of DaemonSets
    description:
      - Runs on localhost against the API. Variables are read from the play, or else from the first master.
      - It checks every entry first, then rolls them in order and stops at the first that fails.
    options:
      daemonsets_rollouts:
        type: list
        elements: dict
        description:
          - Each entry holds the options of one M(upkeep.cluster.k8s_daemonset_rollout) task.
          - When unset, the role does nothing.
      daemonsets_rollout_options:
        type: dict
        description:
          - How the pods are rolled, where an entry does not say.
          - Any of C(batches), C(max_unavailable), C(topology_key), C(soak), C(max_pod_failures), C(max_failed_nodes),
            C(canary_selector), C(checks), C(prepull), C(on_selector_change), C(rollback) and C(wait_timeout) of
            M(upkeep.cluster.k8s_daemonset_rollout).
