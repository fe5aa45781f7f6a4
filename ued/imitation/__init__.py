"""Recording an agent's games, and cloning them."""
