"""One folder for each component role, and `base` for what they share."""
