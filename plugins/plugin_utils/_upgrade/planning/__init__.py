"""What is left to do, on which hosts, in which order. Pure functions."""
