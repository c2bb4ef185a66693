"""Refuses an `input_size` that an earlier size, written in numbers, would overrule in silence."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from mmengine.config import Config

from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import CONFIG_DIR
from mmrsod.utils.size_settings import KEY, LEAST_SIDE, RECORD, Size, has_size, settings_of

_FIXES_A_SIZE = ("scale", "crop_size")
# mmseg's inference APIs and its --tta read the last two.
_PIPELINE = re.compile(r"\w+_dataloader\..*?pipeline\b|test_pipeline\b|tta_pipeline\b")
_SETS_INPUT_SIZE = re.compile(r'^(_base_\.)?input_size\s*[=:]|^\s*"input_size"\s*:', re.MULTILINE)
_READS_INPUT_SIZE = re.compile(r"""(?<![\w."'])input_size\b(?!\s*[=:])""")
_WRITES_A_SIZE = re.compile(r"""\b(scale|crop_size|sides)["'\]]*\s*[=:](?!\s*["']input_size)""")

Sizes = dict[str, Any]  # those of one pipeline, by their dotted keys


def is_own_variable(cfg: Config) -> bool:
    """Whether a config in which no setting follows `input_size` has a use of its own for it."""
    texts = source_files(cfg).values()
    if any(map(_READS_INPUT_SIZE.search, texts)) or not any(map(_SETS_INPUT_SIZE.search, texts)):
        return True
    # A run's stored config is one file, with the variable's value wherever it was used.
    settings = settings_of(cfg.to_dict())
    sizes = [str(value) for path, value in settings if path.endswith((*_FIXES_A_SIZE, "img_size"))]
    return len(texts) == 1 and _sides_in([str(cfg[KEY])]) <= _sides_in(sizes)


def check_is_reached(cfg: Config, size: Size, is_changed: bool) -> None:
    """`is_changed` says that the size came after all of the config's files."""
    pipelines = _sizes_by_pipeline(cfg)
    for sizes in pipelines:
        for path, value in sizes.items():
            if isinstance(value, list | tuple) and KEY in value:
                raise UserError(f'{path} is {value}. Write "input_size" once, for both sides.')
    missed = [own for own in pipelines if not any(has_size(*one, size) for one in own.items())]
    since, before = _texts_since_and_before(cfg, reaches_any=len(missed) < len(pipelines))
    is_last_word = is_changed or (bool(before) and not any(map(_WRITES_A_SIZE.search, since)))
    if is_last_word and not (pipelines or cfg[RECORD].followers):
        raise UserError(
            "input_size changes nothing in this config. Give each pipeline a resizing step with "
            'scale="input_size".'
        )

    # A size that was written since is meant to differ. Its digits tell it from an inherited one.
    inherited = _sides_in(before) - _sides_in(filter(_WRITES_A_SIZE.search, since))
    for sizes in missed:
        if is_last_word or inherited & _sides_in(map(str, sizes.values())):
            path, value = sizes.popitem()
            raise UserError(
                f'input_size={cfg[KEY]} does not reach {path}={value}. Write "input_size" in '
                "place of that size, or change it yourself."
            )
    for side in _last_rising_sides(cfg):
        if (side, side) != size and (is_last_word or side in inherited):
            raise UserError(
                f"input_size={cfg[KEY]} does not reach the sides of RisingSizeHook. Give it "
                'final_size="input_size".'
            )


def _sizes_by_pipeline(cfg: Config) -> list[Sizes]:
    """The loaders' first."""
    found: dict[str, Sizes] = {}
    for path, value in settings_of(cfg.to_dict()):
        if (pipeline := _PIPELINE.match(path)) and path.rpartition(".")[2] in _FIXES_A_SIZE:
            found.setdefault(pipeline[0], {})[path] = value
    return [found[name] for name in sorted(found, key=lambda name: "_dataloader" not in name)]


def _last_rising_sides(cfg: Config) -> Iterator[int]:
    for hook in cfg.get("custom_hooks") or ():
        if hook.get("type") == "RisingSizeHook" and not hook.get("final_size"):
            yield hook["sides"][-1]


def _texts_since_and_before(cfg: Config, reaches_any: bool) -> tuple[list[str], list[str]]:
    """The config's files, parted where a user last set `input_size`; none if no user did."""
    files = source_files(cfg)
    texts = list(files.values())
    for place, (path, text) in enumerate(files.items()):
        if not _SETS_INPUT_SIZE.search(text):
            continue
        if path.resolve().is_relative_to(CONFIG_DIR):
            break
        # Where the line would do nothing at all, it was added to sizes that stood there already.
        has_a_use = reaches_any or RECORD in text or _READS_INPUT_SIZE.search(text)
        return texts[: place + bool(has_a_use)], texts[place:]
    return [], []


def _sides_in(texts: Iterable[str]) -> set[int]:
    numbers = re.findall(r"(?<![\w.])\d{1,6}(?![\w.])", " ".join(texts))
    return {side for side in map(int, numbers) if side >= LEAST_SIDE}
