"""Backbones: any timm model, and DCPNet's pair of encoders."""
