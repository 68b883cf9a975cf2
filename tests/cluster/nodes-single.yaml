nodes:
  - role: control-plane
    kubeadmConfigPatches:
      - |
        kind: ClusterConfiguration
        scheduler:
          extraArgs: { leader-elect: "false" } # so that it outlives a restart of the API server
  - role: worker
    labels: { upkeep.test/storage: "true" } # hostPath volumes and their recycler go here
  - role: worker
