"""Converts between pixels, polygons and the ground, and writes maps and objects for a GIS.

Nothing here imports torch.
"""
