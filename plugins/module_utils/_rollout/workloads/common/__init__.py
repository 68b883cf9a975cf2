"""What every kind does with its pods. Reads logs, and writes only pods' metadata."""
