"""Measures a model's parameters, arithmetic and speed, for `mmrsod bench`."""
