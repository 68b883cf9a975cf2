---
# Each job runs <name>.yml and asks surveys/<name>.yml. A job with `on_hosts` logs in to the cluster's hosts.
job_templates:
  - name: preflight
    description: Lists everything that would stop an upgrade. Changes nothing.
    on_hosts: true
  - name: upgrade
    description: Upgrades the control plane, the nodes and the components.
    on_hosts: true
  - name: rollout
    description: Rolls out a manifest from the project's manifests folder.
    on_hosts: false
  - name: rollback
    description: Undoes a DaemonSet's last rollout, its config included.
    on_hosts: false
  - name: audit
    description: Reports the nodes that run a stale or broken DaemonSet pod. Changes nothing.
    on_hosts: false
