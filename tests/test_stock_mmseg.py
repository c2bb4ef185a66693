"""mmseg's own scripts and inference APIs, unchanged, on our configs and checkpoints."""

import re
from pathlib import Path

import mmcv
import mmseg
import numpy as np
import pytest
import torch
from mmseg.apis import MMSegInferencer, inference_model, init_model
from PIL import Image
from support import TINY, logged_scores, mmrsod, run

TOOLS = Path(mmseg.__file__).parent / ".mim/tools"


def test_stock_train_and_test_scripts(data, tmp_path):
    roots = [f"{split}_dataloader.dataset.data_root={data}" for split in ("train", "val", "test")]
    options = "--cfg-options", *roots, "input_size=48"
    run(TOOLS / "train.py", TINY, "--work-dir", tmp_path / "run", *options)
    stored = (tmp_path / "run/tiny_rdnet.py").read_text()
    assert set(re.findall(r"scale=\(\s*(\d+)", stored)) == {"48"}
    model = TINY, tmp_path / "run/epoch_4.pth", "--tta"
    outputs = "--out", tmp_path / "maps", "--show-dir", tmp_path / "show"
    run(TOOLS / "test.py", *model, *outputs, "--work-dir", tmp_path / "stock", *options)
    assert mmrsod("test", *model, "--work-dir", tmp_path / "ours", *options) == 0
    assert logged_scores(tmp_path / "stock") == pytest.approx(logged_scores(tmp_path / "ours"))
    assert len(list(tmp_path.glob("maps/*.png"))) == len(list(tmp_path.glob("show/*.png"))) == 5


def test_inference_apis_give_the_map_that_test_writes(data, trained, tmp_path):
    checkpoint, image = str(trained / "epoch_4.pth"), str(data / "test-images/synthetic_001.jpg")
    args = "--data-root", data, "--work-dir", tmp_path / "run", "--out", tmp_path / "maps"
    assert mmrsod("test", TINY, checkpoint, *args) == 0
    expected = np.asarray(Image.open(tmp_path / "maps/synthetic_001.png")) / 255

    model = init_model(str(TINY), checkpoint, device="cpu")
    inferencer = MMSegInferencer(str(TINY), checkpoint, device="cpu")
    for source in (image, mmcv.imread(image)):
        for result in (inference_model(model, source), inferencer(source, return_datasamples=True)):
            np.testing.assert_allclose(result.seg_logits.data[0], expected, atol=1 / 255)
    inferencer(image, out_dir=str(tmp_path / "drawn"))
    (labels,) = (tmp_path / "drawn/pred").iterdir()
    assert (np.asarray(Image.open(labels)) == (expected > 0.5)).all()
    assert model.dataset_meta["classes"] == ("background", "salient")


def test_a_compiled_op_names_full_mmcv():
    from mmcv import _ext, ops

    if hasattr(_ext, "__file__"):
        pytest.skip("full mmcv is installed")
    with pytest.raises(RuntimeError, match="full mmcv"):
        ops.nms(torch.ones(1, 4), torch.ones(1), 0.5)


def test_a_real_extension_is_preferred_to_the_stand_in(tmp_path):
    (tmp_path / "mmcv").mkdir()
    (tmp_path / "mmcv/__init__.py").touch()
    (tmp_path / "mmcv/_ext.py").write_text("nms = 'compiled'")
    code = "import mmrsod, mmcv._ext; print(mmcv._ext.nms)"
    assert run("-c", code, PYTHONPATH=tmp_path).stdout.strip() == "compiled"
