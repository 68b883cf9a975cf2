---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-pv-test}
spec:
  storageClassName: fast
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/local-storage/fast/vde}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [upkeep-worker]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: local-storage}
spec:
  storageClassName: fast
  volumeName: local-pv-test
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Mi}}
