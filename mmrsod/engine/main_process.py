"""Lets one process of a distributed run decide for all."""

from collections.abc import Callable
from typing import Any, TypeVar

from mmengine.dist import broadcast_object_list, is_main_process

from mmrsod.utils.errors import UserError

Result = TypeVar("Result")


def on_main_process(decide: Callable[[], Result]) -> Result:
    """Every process gets the result, or the refusal, so that none is left waiting."""
    outcome: list[Any] = [None]
    if is_main_process():
        try:
            outcome = [decide()]
        except UserError as error:
            outcome = [error]
    broadcast_object_list(outcome)
    if isinstance(outcome[0], UserError):
        raise outcome[0]
    return outcome[0]
