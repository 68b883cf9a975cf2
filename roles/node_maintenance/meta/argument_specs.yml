---
argument_specs:
  main:
    short_description: Run your tasks on a cordoned and drained node
    version_added: 0.2.0
    description:
      - Cordons and drains the node, includes a task file, waits until the node and its own pods are Ready, and uncordons.
      - No workload loses its last ready pod, and each is waited for before the next batch.
      - After a failure it lifts its cordon, unless the node is broken. It never lifts an admin's cordon.
      - Run it with C(serial), on kubeadm or OpenShift 3.11 hosts.
    options:
      node_maintenance_tasks:
        type: str
        required: true
        description: The full path of the task file to run on the drained node. It must be safe to repeat.
      node_maintenance_before_drain:
        type: str
        default: ""
        description: The full path of a task file to run between the cordon and the drain.
