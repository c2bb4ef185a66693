"""Hooks and wrappers for mmengine's runner. Importing this registers them with mmseg."""

from mmrsod.engine.distillation import DistillationHook
from mmrsod.engine.hooks.checkpoint_hook import SODCheckpointHook
from mmrsod.engine.hooks.checks import IgnoredLabelsHook, PretrainedCheckHook, SODGuardHook
from mmrsod.engine.hooks.mmengine_fixes import StateDictHook, SyncBNActivationHook, TrainLoaderHook
from mmrsod.engine.hooks.training import (
    DADBinHook,
    FrozenNormStatisticsHook,
    NewClassesHook,
    RisingSizeHook,
)
from mmrsod.engine.hooks.visualization_hook import SODPictureHook
from mmrsod.engine.mean_teacher import MeanTeacherHook
from mmrsod.engine.wrappers import AnyDeviceDDP, BFloat16OptimWrapper, CompileHook

__all__ = [
    "AnyDeviceDDP",
    "BFloat16OptimWrapper",
    "CompileHook",
    "DADBinHook",
    "DistillationHook",
    "FrozenNormStatisticsHook",
    "IgnoredLabelsHook",
    "MeanTeacherHook",
    "NewClassesHook",
    "PretrainedCheckHook",
    "RisingSizeHook",
    "SODCheckpointHook",
    "SODGuardHook",
    "SODPictureHook",
    "StateDictHook",
    "SyncBNActivationHook",
    "TrainLoaderHook",
]
