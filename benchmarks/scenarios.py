"""Which of SMAX's named scenarios each suite holds."""

_SMALL = (
    *("3m", "2s3z", "3s_vs_5z", "5m_vs_6m", "smacv2_5_units", "6h_vs_8z"),
    *("8m", "3s5z", "3s5z_vs_3s6z", "smacv2_10_units", "10m_vs_11m"),
)
_LARGE = ("smacv2_20_units", "25m", "27m_vs_30m")
SMAX_SUITES = {"smax": _SMALL, "smax-large": _LARGE} | {f"smax-{name}": (name,) for name in _SMALL + _LARGE}
