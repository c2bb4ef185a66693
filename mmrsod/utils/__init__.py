"""Utilities for errors, files, threads and progress. They know nothing of images or models."""
