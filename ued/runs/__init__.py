"""The run folder: checkpoints and their migrations, the student's file, logs and provenance."""
