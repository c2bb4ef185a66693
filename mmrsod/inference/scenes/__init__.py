"""Scenes of any size: read, predicted and written piece by piece. Never imports torch."""
