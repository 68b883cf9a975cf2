"""Turns text into objects. Reads files, and never the cluster."""
