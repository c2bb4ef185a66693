"""`torch.compile` for an mmseg model."""

from collections.abc import Callable
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.engine.wrappers import unwrap
from mmrsod.utils.errors import UserError, first_line


def compile_layers(segmentor: Any, **options: Any) -> None:
    """Compile backbone, necks and head in place, so that the weights keep their names.

    mmengine's own `compile` takes whole steps, whose data samples and logs break the graph.
    """
    segmentor.extract_feat = _compiled(segmentor.extract_feat, options)
    heads = segmentor.decode_head
    for head in heads if isinstance(heads, torch.nn.ModuleList) else [heads]:
        head.forward = _compiled(head.forward, options)


def _compiled(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    compiled = torch.compile(function, **options)

    def run(*args: Any) -> Any:
        try:
            return compiled(*args)
        except torch._dynamo.exc.TorchDynamoException as error:
            raise UserError(
                f"torch.compile failed ({first_line(error)}). It needs a C++ compiler, and on a "
                "GPU Triton.",
                "compile",
            ) from error

    return run


@HOOKS.register_module()
class CompileHook(Hook):
    """Applies `compile_layers` to the runner's model. The arguments are `torch.compile`'s."""

    priority = "LOWEST"  # after hooks that copy the model

    def __init__(self, **options: Any) -> None:
        self.options = options

    def before_run(self, runner: Runner) -> None:
        compile_layers(unwrap(runner.model), **self.options)
