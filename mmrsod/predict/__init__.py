"""Predicts images and scenes: the jobs, the choice of view, and their results."""
