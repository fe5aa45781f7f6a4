"""The game engine: many real NetHack games behind one observation and one action set."""
