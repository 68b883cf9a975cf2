"""Runs commands, and reads and edits files, on a host. Knows no cluster."""
