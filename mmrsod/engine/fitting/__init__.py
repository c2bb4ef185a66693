"""Fits a config's whole schedule into a time limit, or into a number of steps."""
