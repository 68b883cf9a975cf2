"""Deployments, StatefulSets and Jobs, which their own controllers roll. Each kind is one pure file."""
