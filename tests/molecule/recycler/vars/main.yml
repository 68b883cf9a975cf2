---
manifest: /etc/kubernetes/manifests/kube-controller-manager.yaml
template: /etc/kubernetes/recycler/recycler_pod.yaml
missing: /etc/kubernetes/pki/recycler_pod.yaml
saved: /var/tmp/recycler-scenario
volume_path: /var/tmp/recycler-scenario-volume
image: upkeep.test/busybox:1
kubectl: kubectl --kubeconfig /etc/kubernetes/admin.conf --namespace kube-system
controller_pod: kube-controller-manager-{{ inventory_hostname }}
stored_config: "{{ kubectl }} get configmap kubeadm-config --output jsonpath={.data.ClusterConfiguration}"
# Everything that the role may touch, and the identity of the running container.
snapshot: >-
  cat {{ manifest }}; find {{ template | dirname }} -type f -exec sha256sum {} +; {{ stored_config }};
  {{ kubectl }} get pod {{ controller_pod }} --output 'jsonpath={.status.containerStatuses[0].containerID}'
