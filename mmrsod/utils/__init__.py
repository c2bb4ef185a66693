"""Files, locks, threads, progress and errors. Knows nothing of images or models."""
