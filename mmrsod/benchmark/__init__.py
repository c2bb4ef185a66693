"""Measures a model's parameters, multiply-adds and speed, for `mmrsod bench`."""
