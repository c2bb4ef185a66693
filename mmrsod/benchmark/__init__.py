"""Measures a model's cost and speed. Each measurement has a process of its own."""
