"""One folder for each component role."""
