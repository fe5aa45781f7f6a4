"""Level spaces, one folder per domain."""
