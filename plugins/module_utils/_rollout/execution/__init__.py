"""Writes the user's objects, forwards or back, under the locks. Leaves pods to `workloads`."""
