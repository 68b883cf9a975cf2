"""What the operator reads, without Secret values. Pure."""
