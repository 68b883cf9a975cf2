"""What stands in the way of an upgrade. It only reads."""
