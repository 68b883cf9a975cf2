"""For the tests of how a cluster is reached."""
