"""The version upgrade: what is there, what is wrong, and what is left to do. Only node/ writes."""
