"""Bases of the action plugins. They touch Ansible, and no host."""
