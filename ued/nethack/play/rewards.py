"""What a game of MiniHack or NetHack pays."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reward:
    goal: float = 1.0  # for taking a level's stairs down, or for reaching NetHack's goal depth
    wounds: float = 0.0  # at the goal, times the share of hit points missing
    death: float = 0.0
    scout: float = 0.0  # for each cell seen for the first time
    step: float = 0.0
    depth: float = 0.0  # for each floor deeper than ever before; a MiniHack level's stairs count as one
    score: float = 0.0  # for each point of the game's own score
    gold: float = 0.0  # for each piece gained, less those lost
    experience: float = 0.0  # for each doubling of the hero's experience points plus 10, which is about a level
    armour: float = 0.0  # for each point of armour class gained, less those lost
