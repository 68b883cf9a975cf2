"""What is true after a run, from a last read of the cluster, the journal and the goal. Pure."""
