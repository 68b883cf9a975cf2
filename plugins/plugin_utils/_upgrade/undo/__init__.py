"""The way back for a node that does not return. record.py and journal.py reach neither the host nor the cluster."""
