"""All that is particular to DaemonSets. The only code of a rollout that deletes pods."""
