"""Hooks and wrappers for mmengine's runner. Importing this registers them with mmseg."""

from mmrsod.engine.compiling import CompileHook
from mmrsod.engine.hooks.checkpoint_hook import SODCheckpointHook
from mmrsod.engine.hooks.dad_bin_hook import DADBinHook
from mmrsod.engine.hooks.guard_hook import SODGuardHook
from mmrsod.engine.hooks.ignored_labels_hook import IgnoredLabelsHook
from mmrsod.engine.hooks.loader_hook import TrainLoaderHook
from mmrsod.engine.hooks.norm_hook import FrozenNormStatisticsHook
from mmrsod.engine.hooks.pretrained_hook import PretrainedCheckHook
from mmrsod.engine.hooks.size_hook import RisingSizeHook
from mmrsod.engine.hooks.state_dict_hook import StateDictHook
from mmrsod.engine.hooks.sync_bn_hook import SyncBNActivationHook
from mmrsod.engine.hooks.visualization_hook import SODPictureHook
from mmrsod.engine.teaching.distillation_hook import DistillationHook
from mmrsod.engine.teaching.mean_teacher_hook import MeanTeacherHook
from mmrsod.engine.wrappers import AnyDeviceDDP, BFloat16OptimWrapper

__all__ = [
    "AnyDeviceDDP",
    "BFloat16OptimWrapper",
    "CompileHook",
    "DADBinHook",
    "DistillationHook",
    "FrozenNormStatisticsHook",
    "IgnoredLabelsHook",
    "MeanTeacherHook",
    "PretrainedCheckHook",
    "RisingSizeHook",
    "SODCheckpointHook",
    "SODGuardHook",
    "SODPictureHook",
    "StateDictHook",
    "SyncBNActivationHook",
    "TrainLoaderHook",
]
