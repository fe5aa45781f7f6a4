"""The small network without torch's cost for each operation: a compiled step for actors, and its gradient by hand."""
