"""What survives a kill: journals and locks. Writes these, and none of the user's objects."""
