"""Worker processes, and the supervisor that replaces those which crash or hang. It knows no game."""
