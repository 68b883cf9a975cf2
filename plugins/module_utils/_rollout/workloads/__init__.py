"""What pods consume and how they fail. The files at this level are pure, and each kind has a folder."""
