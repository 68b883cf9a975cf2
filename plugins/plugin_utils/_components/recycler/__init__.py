"""The recycler: its pod file and flags on the masters, and kubeadm's stored configuration."""
