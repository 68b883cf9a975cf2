"""`make demo`: an upgrade and a bad release, on the kind cluster."""
