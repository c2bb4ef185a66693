"""Stops mmseg's own tools from running a config whose `input_size` has not been applied.

Those tools read a config with plain mmengine. After `--cfg-options input_size=448`, or in a child
config that only sets `input_size`, the pipelines would silently keep their earlier size.
"""

import inspect
from typing import Any

from mmengine.config import Config
from mmengine.runner import Runner
from mmseg.datasets import PackSegInputs
from mmseg.registry import TRANSFORMS

from mmrsod.formats.input_size import INPUT_SIZE, find_followers, has_size, height_and_width
from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import dotted_items


@TRANSFORMS.register_module()
class CheckedPackSegInputs(PackSegInputs):
    """mmseg's `PackSegInputs`, which refuses to be built if `input_size` has not been applied.

    Our test pipelines end with it, because mmseg's inference APIs build no dataset and no hook.
    It takes the arguments of `PackSegInputs`.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_input_size_is_applied()
        super().__init__(*args, **kwargs)


def check_input_size_is_applied() -> None:
    """Raise if the config that is being built has a setting that lags behind its `input_size`."""
    cfg = _config_being_built()
    if cfg is None or INPUT_SIZE not in cfg:
        return
    settings = cfg.to_dict()
    values = dict(dotted_items(settings))
    for key in find_followers(settings):
        if not has_size(key, values[key], height_and_width(cfg[INPUT_SIZE])):
            raise UserError(
                f"input_size is {cfg[INPUT_SIZE]}, but {key} is {values[key]!r}: mmseg's own tools "
                "do not apply input_size. Set it in a config file that ends with the line "
                '__import__("mmrsod").resolve_input_size(globals()), or use the mmrsod command.'
            )


def _config_being_built() -> Config | None:
    """Return the config of the nearest caller that has one.

    This is the only place where mmrsod inspects the call stack. mmengine gives a component just its
    own arguments, and `inference_model` runs no hook, so the one other way to see the whole config
    would be to patch mmengine. mmseg's APIs and scripts all call it `cfg`.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        caller = frame.f_locals.get("self")
        cfg = (
            getattr(caller, "cfg", None)
            if isinstance(caller, Runner)
            else frame.f_locals.get("cfg")
        )
        if isinstance(cfg, Config):
            return cfg
    return None
