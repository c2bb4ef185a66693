"""What checkpoints, model files and graphs hold, and reading them without running code."""
