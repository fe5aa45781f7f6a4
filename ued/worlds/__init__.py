"""What plays levels: our engine for MiniHack and NetHack, compiled rules, and Gymnasium's environments."""
