"""Hooks for mmengine's runner. `mmrsod.engine` exports those that a config can name."""
