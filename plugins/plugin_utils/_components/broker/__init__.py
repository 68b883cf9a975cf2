"""The template service broker: its objects, and their life cycle in the cluster."""
