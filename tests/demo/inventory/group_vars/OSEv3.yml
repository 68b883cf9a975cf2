---
local_volume_provisioner_image: upkeep.test/local-provisioner:v2
local_volume_diskmaker_image: upkeep.test/local-diskmaker:v2
local_volume_resources:
  - apiVersion: local.storage.openshift.io/v1
    kind: LocalVolume
    metadata: {name: disks}
    spec:
      storageClassDevices:
        - {storageClassName: fast, fsType: ext4, devicePaths: [/dev/vde]}

log_agent_image: upkeep.test/busybox:2
log_agent_output: stdout
daemonsets_rollouts:
  - definition: "{{ lookup('template', inventory_dir ~ '/../log-agent.yaml.j2') }}"
    batches: [1, 100%]
