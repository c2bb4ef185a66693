"""Steps for a pipeline."""
