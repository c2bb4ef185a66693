"""Runs a trained model on pictures and scenes, and stores it as one file."""
