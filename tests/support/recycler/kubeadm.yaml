---
# nothing here
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
controllerManager: {}
# The version follows the upgrades.
kubernetesVersion: v1.33.4
