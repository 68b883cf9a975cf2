"""What an upgrade asks of one node, and remembers of those that are done."""
