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

# Each with what we say of it. A real controller manager must exit on all of these, and start on all of ACCEPTED.
REJECTED = {
    "empty": ("", "it is empty"),
    "only a comment": ("# to do\n", "it is empty"),
    "bad YAML": ("spec: [", "not valid YAML"),
    "another kind": (POD.replace("kind: Pod", "kind: ConfigMap"), "not a Pod"),
    "another version": (POD.replace("apiVersion: v1", "apiVersion: v2"), "not a Pod"),
    "no volume": (POD.replace("[{name: vol}]", "[]"), "no volume"),
    "command as text": (POD.replace("[shred-all, /scrub]", "shred-all /scrub"), "command must be a list"),
    "quoted number": (POD + '  activeDeadlineSeconds: "60"\n', "activeDeadlineSeconds must be a whole number"),
    "bare yes": (POD + "    env: [{name: FORCE, value: yes}]\n", "env[0].value must be a string"),
    "bad quantity": (POD + "    resources: {limits: {memory: 64MB}}\n", "memory must be a quantity"),
    "too wide a number": (POD + "  priority: 3000000000\n", "priority must be a whole number of 32 bits"),
}
ACCEPTED = {
    "plain": POD,
    "as Windows saves it": "\ufeff" + POD.replace("\n", "\r\n"),
    "no kind": POD.replace("apiVersion: v1\nkind: Pod\n", ""),
    "unknown field": POD + "  colour: [blue]\n",
    "numbers as quantities": POD + "    resources: {limits: {cpu: 0.5, memory: 67108864}}\n",
    "wide user id": POD + "  securityContext: {runAsUser: 3000000000}\n",
}
