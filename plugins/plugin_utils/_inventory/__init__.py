"""Reads an openshift-ansible inventory."""
