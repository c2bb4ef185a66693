"""What runs a model: PyTorch, or a runtime for exported graphs. Import only the one in use."""
