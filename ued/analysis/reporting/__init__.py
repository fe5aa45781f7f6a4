"""The HTML report, and what a finished run stores for it."""
