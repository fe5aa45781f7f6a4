"""Comparisons, tables, the HTML report and replays, all made from run folders."""
