"""Evaluating, auditing, comparing, reporting and replaying. It reads runs, and never imports training."""
