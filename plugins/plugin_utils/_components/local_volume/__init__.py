"""Local volumes: the provisioner's and the diskmaker's objects, and their life cycle in the cluster."""
