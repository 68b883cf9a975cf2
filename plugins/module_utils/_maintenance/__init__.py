"""Takes one node out of service and back, through the API alone. Only this folder writes to Nodes."""
