"""What differs between kubeadm and OpenShift 3, as facts and commands. It runs none of them."""
