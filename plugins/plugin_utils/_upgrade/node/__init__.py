"""One node under maintenance. Only this folder writes to Nodes."""
