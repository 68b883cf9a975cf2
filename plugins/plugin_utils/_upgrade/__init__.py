"""The version upgrade: what is there, what is wrong, and what is left to do. Its own files only read."""
