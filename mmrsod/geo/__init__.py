"""Tiles, polygons and areas of scenes. Knows nothing of jobs, and never imports torch."""
