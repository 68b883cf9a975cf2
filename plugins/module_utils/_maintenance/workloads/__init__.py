"""The applications whose pods a drain evicts: where they can run, and whether they are back. It only reads."""
