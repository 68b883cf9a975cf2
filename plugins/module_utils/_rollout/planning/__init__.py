"""Works out what a task would change, and refuses what cannot work. Only reads."""
