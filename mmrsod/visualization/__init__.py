"""Draws overlays, error maps, sheets and synthetic scenes. Never imports torch."""
