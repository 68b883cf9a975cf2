"""What a pod names, where it may run, and how it fails. Pure."""
