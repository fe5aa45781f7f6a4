"""Text, paths, files and saved state: plumbing that knows nothing of games."""
