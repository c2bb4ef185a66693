"""Draw overlays, error maps, sheets of panels and synthetic scenes. Never imports torch."""
