"""Controller configurations and pod templates for the recycler's tests."""

from pathlib import Path

FOLDER = Path(__file__).parent
MASTER_CONFIG = (FOLDER / "master-config.yaml").read_text(encoding="utf-8")
STATIC_POD = (FOLDER / "kube-controller-manager.yaml").read_text(encoding="utf-8")
KUBEADM = (FOLDER / "kubeadm.yaml").read_text(encoding="utf-8")
NFS = "pv-recycler-pod-template-filepath-nfs"
HOSTPATH = "pv-recycler-pod-template-filepath-hostpath"

POD = """\
apiVersion: v1
kind: Pod
metadata:
  namespace: storage
spec:
  restartPolicy: Never
  volumes: [{name: vol}]
  containers:
  - name: shred
    image: shred:1
    command: [shred-all, /scrub]
    volumeMounts: [{name: vol, mountPath: /scrub}]
"""
