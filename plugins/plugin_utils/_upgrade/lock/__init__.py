"""One maintenance run at a time for each cluster. It writes the lock, and lifts the soft taints when the run ends."""
