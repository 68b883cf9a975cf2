"""What the component roles share. Writes to the cluster through the rollout module."""
