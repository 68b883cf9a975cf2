---
kubectl: kubectl --namespace=local-storage
# Read from the cluster at each use.
running: "{{ lookup('pipe', 'python3 ../../support/running_pods.py local-storage') | from_json }}"

disks:
  apiVersion: local.storage.openshift.io/v1
  kind: LocalVolume
  metadata: {name: disks}
  spec:
    storageClassDevices:
      - {storageClassName: fast, fsType: ext4, devicePaths: [/dev/vde]}
more_disks: "{{ disks | combine({'spec': {'storageClassDevices': [bulk]}}, recursive=true, list_merge='append') }}"
bulk: {storageClassName: bulk, volumeMode: Block, devicePaths: [/dev/vdf]}
