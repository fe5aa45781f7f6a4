"""The small network without torch, for actors on a CPU."""
