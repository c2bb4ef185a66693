"""The slot rule, by which necks chain in any mmseg model.

A slot is a position in the tuple of feature maps. A neck reads the slots in its `in_index`,
replaces the first of them with its result, and passes the rest on. `RPLNeck` also appends its
estimate of the foreground proportion, N x 1 x 1 x 1, as the last slot.
"""

from collections.abc import Sequence

from torch import Tensor

from mmrsod.utils.errors import UserError

Features = Sequence[Tensor]


def check_slot_count(
    owner: object, in_index: Sequence[int], in_channels: Sequence[int], count: int | None = None
) -> None:
    """Check at build time that there is one width per slot, and `count` slots if that is fixed."""
    are_lists = isinstance(in_index, Sequence) and isinstance(in_channels, Sequence)
    if not are_lists or not len(in_index) == len(in_channels) == (count or len(in_index)):
        raise UserError(
            f"{type(owner).__name__} needs in_index and in_channels as lists of "
            f"{count or 'equally many'} entries, not in_index={in_index} and "
            f"in_channels={in_channels}."
        )


def check_slots_exist(owner: object, inputs: Features, in_index: Sequence[int]) -> None:
    """Raise a `UserError` if `in_index` names a slot that `inputs` does not have."""
    if not all(-len(inputs) <= index < len(inputs) for index in in_index):
        widths = [feature.shape[1] for feature in inputs]
        raise UserError(
            f"{type(owner).__name__} has in_index={list(in_index)} but gets only {len(inputs)} "
            f"feature maps, of widths {widths}. Change its in_index, or the backbone's out_indices."
        )


def read_slots(
    owner: object, inputs: Features, in_index: Sequence[int], in_channels: Sequence[int]
) -> list[Tensor]:
    """Select feature maps, and check their widths.

    Args:
        owner: The calling module, which error messages name.
        inputs: All feature maps.
        in_index: The slots to read.
        in_channels: The width that each of them must have.

    Returns:
        The selected maps, in the order of `in_index`.

    Raises:
        UserError: If a slot is missing or has another width. It says what to change in the config.
    """
    check_slots_exist(owner, inputs, in_index)
    widths = [feature.shape[1] for feature in inputs]
    found = [widths[index] for index in in_index]
    if found != list(in_channels):
        raise UserError(
            f"{type(owner).__name__} has in_channels={list(in_channels)} but slots "
            f"{list(in_index)} have widths {found} (all slots: {widths}). Change its in_channels "
            "or in_index. An earlier neck gives the first slot it reads a new width, and RPLNeck "
            "appends a slot, which moves negative indices."
        )
    return [inputs[index] for index in in_index]


def replace_slot(inputs: Features, index: int, feature: Tensor) -> tuple[Tensor, ...]:
    """Return `inputs` as a tuple, with `feature` in place of the map at `index`."""
    outputs = list(inputs)
    outputs[index] = feature
    return tuple(outputs)


def read_proportion(owner: object, inputs: Features) -> Tensor:
    """Return each sample's estimated foreground proportion, as N values."""
    if inputs[-1].shape[1:] != (1, 1, 1):
        raise UserError(
            f"{type(owner).__name__} needs the proportion in the last slot, but that has shape "
            f"{tuple(inputs[-1].shape)}. Put an RPLNeck, with `proportion` not None, before it in "
            "model.neck; or do without: thresholds=() for DADNeck, and no ProportionHead."
        )
    return inputs[-1].flatten()
