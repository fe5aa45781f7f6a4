"""The scheduler, which hands tasks to slots, and the collectors, which play them a chunk at a time."""
