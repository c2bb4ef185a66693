"""Run one of MMSegmentation's own scripts with mmrsod imported first.

usage: python -m mmrsod.mmseg_tools SCRIPT [CONFIG] [ARGUMENTS ...]

SCRIPT is a name such as get_flops or misc/browse_dataset.py.
CONFIG may be a shipped config's name.
"""

import runpy
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from mmrsod.shipped_configs import config_path
from mmrsod.utils.errors import UserError


def find_script(name: str) -> Path:
    """Return the file of the script with this name in mmseg's `tools` folder."""
    spec = find_spec("mmseg")
    tools = Path(str(spec and spec.origin)).parent / ".mim/tools"
    scripts = sorted(tools.rglob("*.py"))
    wanted = name.removeprefix("tools/").removesuffix(".py") + ".py"
    for script in scripts:
        if script.match(wanted):
            return script
    names = ", ".join(sorted({script.stem for script in scripts}))
    raise UserError(f"{tools} has no script {name}. Use one of: {names}.")


def run_script(name: str, arguments: list[str]) -> None:
    """Run one of mmseg's scripts with these command-line arguments."""
    script = find_script(name)
    with TemporaryDirectory() as folder:
        if arguments:
            arguments = [_plain_config(arguments[0], Path(folder)), *arguments[1:]]
        sys.argv = [str(script), *arguments]
        _run_with_fixes(script)


def _plain_config(argument: str, folder: Path) -> str:
    """Return a file that mmseg can read as it is, if the argument names a config."""
    path = Path(argument)
    if not path.exists():
        with suppress(UserError):  # not every script takes a config first
            return config_path(argument)
    if not (path.is_file() and path.suffix == ".py"):
        return argument
    # These are slow to import.
    from mmengine.config import Config

    from mmrsod.apis.configs import read_config

    settings = Config.fromfile(path, import_custom_modules=False)
    if "input_size" not in settings or "model" not in settings:
        return argument
    read_config(path).dump(folder / path.name)  # with `input_size` applied
    return str(folder / path.name)


def _run_with_fixes(script: Path) -> None:
    """Run a script, working round the bugs that two of them have in mmseg 1.2.2."""
    fixes = dict(
        get_flops=dict(get_model_complexity_info=_complexity_of_inputs),
        browse_dataset=dict(VISUALIZERS=SimpleNamespace(build=_build_visualizer)),
    )
    if script.stem in fixes:  # only the script's own names change, and not the libraries
        main = runpy.run_path(str(script))["main"]
        main.__globals__.update(fixes[script.stem])
        main()
    else:
        runpy.run_path(str(script), run_name="__main__")


def _build_visualizer(settings: dict[str, Any]) -> Any:
    """Build a visualizer that takes the script's images, whose memory layout OpenCV refuses."""
    from mmseg.registry import VISUALIZERS

    visualizer = VISUALIZERS.build(settings)
    draw = visualizer.add_datasample

    def add_datasample(name: str, image: Any, data_sample: Any, **options: Any) -> None:
        data_sample.gt_sem_seg.data = data_sample.gt_sem_seg.data.round()  # soft labels
        draw(name, image.copy(order="C"), data_sample, **options)

    visualizer.add_datasample = add_datasample
    return visualizer


def _complexity_of_inputs(model: Any, input_shape: object = None, **options: Any) -> Any:
    """Drop the shape that mmseg 1.2.2's script passes beside the inputs: mmengine refuses both."""
    from mmengine.analysis import get_model_complexity_info

    return get_model_complexity_info(model, **options)


if __name__ == "__main__":
    if not sys.argv[1:] or sys.argv[1].startswith("-"):
        print(__doc__)
        sys.exit(0 if sys.argv[1:] in (["-h"], ["--help"]) else 2)
    try:
        run_script(sys.argv[1], sys.argv[2:])
    except UserError as error:
        sys.exit(str(error))
