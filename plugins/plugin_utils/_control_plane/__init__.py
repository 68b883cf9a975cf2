"""Watches a master's static pods start. Only reads."""
