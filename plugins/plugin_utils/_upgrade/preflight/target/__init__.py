"""Asks the target version's own programs. On a host it writes only scratch files, and pulls images once told to."""
