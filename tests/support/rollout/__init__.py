"""What the black-box tests of k8s_daemonset_rollout and k8s_daemonset_info share."""
