"""How a game is played: its calendar, its hero, its actions' keys and prompts, and its rewards."""
