"""Reads and writes files on a host, by shell and Ansible's modules."""
