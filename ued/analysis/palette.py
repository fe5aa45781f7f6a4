"""Okabe and Ito's colours, which readers with colour blindness can tell apart."""

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]
