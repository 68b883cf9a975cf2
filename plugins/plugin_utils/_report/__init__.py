"""The report of a run. Reads the cluster, and writes only files on the controller."""
