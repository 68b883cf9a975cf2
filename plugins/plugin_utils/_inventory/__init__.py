"""Reads an openshift-ansible inventory. It touches no host and no cluster."""
