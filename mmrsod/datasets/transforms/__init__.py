"""Transforms for mmseg data pipelines."""
