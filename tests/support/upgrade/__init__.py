"""What the upgrade tests share."""
