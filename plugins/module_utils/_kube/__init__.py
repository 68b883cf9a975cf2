"""Talks to any API server: auth, transport, discovery, watch, apply and locks. Knows nothing of rollouts."""
