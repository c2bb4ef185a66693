"""Defines what checkpoints, model files and graphs hold, and reads them without running code."""
