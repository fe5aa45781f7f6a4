"""MiniHack levels: explicit maps, the spaces that make them, and the world that plays them."""
