"""Health checks, for rollouts and node maintenance alike. They only read, apart from what a user's command does."""
