"""A release: its marks on objects, its history, and what has drifted from that. Writes only the history."""
