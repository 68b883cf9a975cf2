nodes:
  - role: control-plane
  - role: control-plane
  - role: control-plane
  - role: worker
    labels: { upkeep.test/storage: "true" } # hostPath volumes and their recycler go here
