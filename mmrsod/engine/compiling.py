"""`torch.compile` for an mmseg model."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.engine.wrappers import unwrap


def compile_layers(segmentor: Any, **options: Any) -> None:
    """Compile backbone, necks and head in place, so that the weights keep their names.

    mmengine's own `compile` takes whole steps, whose data samples and logs break the graph.
    """
    segmentor.extract_feat = torch.compile(segmentor.extract_feat, **options)
    segmentor.decode_head.forward = torch.compile(segmentor.decode_head.forward, **options)


@HOOKS.register_module()
class CompileHook(Hook):
    """Applies `compile_layers` to the runner's model. The arguments are `torch.compile`'s."""

    priority = "LOWEST"  # after hooks that copy the model

    def __init__(self, **options: Any) -> None:
        self.options = options

    def before_run(self, runner: Runner) -> None:
        compile_layers(unwrap(runner.model), **self.options)
