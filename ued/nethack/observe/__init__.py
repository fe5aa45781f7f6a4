"""What a player sees and remembers of a game."""
