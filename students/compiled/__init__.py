"""Kernels for a CPU: the small network's step for actors and its gradient by hand, and the passes of a large LSTM."""
