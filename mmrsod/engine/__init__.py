"""Hooks and wrappers for mmengine's runner. Importing this registers them with mmseg."""

from mmrsod.engine.bin_logging import DADBinHook
from mmrsod.engine.checkpoint_hook import SODCheckpointHook
from mmrsod.engine.compiling import CompileHook
from mmrsod.engine.guard_hook import SODGuardHook
from mmrsod.engine.ignored_labels import IgnoredLabelsHook
from mmrsod.engine.loader_hook import TrainLoaderHook
from mmrsod.engine.picture_hook import SODPictureHook
from mmrsod.engine.pretrained_hook import PretrainedCheckHook
from mmrsod.engine.size_hook import RisingSizeHook
from mmrsod.engine.state_dict_hook import StateDictHook
from mmrsod.engine.sync_bn_hook import SyncBNActivationHook
from mmrsod.engine.wrappers import AnyDeviceDDP, BFloat16OptimWrapper

__all__ = [
    "AnyDeviceDDP",
    "BFloat16OptimWrapper",
    "CompileHook",
    "DADBinHook",
    "IgnoredLabelsHook",
    "PretrainedCheckHook",
    "RisingSizeHook",
    "SODCheckpointHook",
    "SODGuardHook",
    "SODPictureHook",
    "StateDictHook",
    "SyncBNActivationHook",
    "TrainLoaderHook",
]
