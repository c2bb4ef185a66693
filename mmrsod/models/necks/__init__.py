"""Necks, which chain by the slot rule of `mmrsod.models.slots`."""
