"""Has the `helm` program render a chart on the controller. Reads the cluster, and writes nothing to it."""
