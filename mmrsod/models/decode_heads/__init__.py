"""Decode heads, and RDNet's auxiliary head."""
