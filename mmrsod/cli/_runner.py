"""`open_runner`, with every component registered. Importing this imports torch."""

import mmrsod.datasets
import mmrsod.evaluation
import mmrsod.models  # noqa: F401
from mmrsod.engine.launch import open_runner

__all__ = ["open_runner"]
