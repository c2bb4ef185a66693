"""What holds for every command: empty values, and output that is not in UTF-8."""

import io
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image
from rasters import noise
from support import REPO, mmrsod, run

from mmrsod.cli.main import COMMANDS

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_refuses_an_empty_value(command, capsys):
    with pytest.raises(SystemExit):
        mmrsod(command, "--help")
    for flag in re.findall(r"^  (--[\w-]+) [A-Z{]", capsys.readouterr().out, re.M):
        for words in [flag, ""], [flag, " "], [f"{flag}="]:
            assert mmrsod(command, "input", *words) == 1
            assert re.search(f"{flag}=? is empty", capsys.readouterr().err)
    assert mmrsod(command, "") == 1
    assert not os.listdir()


@pytest.mark.parametrize(
    "words",
    [
        ["predict", "a.png", "", "--out", "out"],
        ["eval", "ours=", "--masks", "masks"],
        ["train", "shipped", "--cfg-options", "seed=1", "load_from="],
    ],
)
def test_an_empty_value_in_a_list_or_after_a_name_is_refused(words, capsys):
    assert mmrsod(*words) == 1
    assert "is empty" in capsys.readouterr().err


def use_cp1252(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    return stream


def test_a_name_that_stdout_cannot_encode_loses_no_table(monkeypatch):
    stdout = use_cp1252(monkeypatch)
    Image.fromarray(noise(8, 8, 3)).save("港口.png")
    model = "--model", REPO / "tests/stored/rdnet_format1.onnx"
    assert mmrsod("predict", "港口.png", "--out", "out", "--polygons", *model) == 0
    assert "港口.png" in Path("out/objects.csv").read_text("utf-8")
    assert rb"\u6e2f\u53e3.png" in stdout.buffer.getvalue()
    assert stdout.errors == "strict"

    shutil.move("out", "港")
    assert mmrsod("objects", "港", "--threshold", 0.7) == 0
    assert rb"\u6e2f" + os.sep.encode() + b"objects.csv" in stdout.buffer.getvalue()


def test_the_main_help_imports_no_numpy():
    assert "numpy" not in run("-X", "importtime", "-m", "mmrsod", "--help").stderr
