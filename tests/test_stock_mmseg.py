"""mmseg's own scripts and inference APIs, unchanged, on our configs and checkpoints."""

import re
from pathlib import Path

import mmcv
import mmseg
import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner
from mmseg.apis import MMSegInferencer, inference_model, init_model
from PIL import Image
from support import TINY, logged_scores, mmrsod, run

from mmrsod.mmseg_tools import run_script

TOOLS = Path(mmseg.__file__).parent / ".mim/tools"


def test_stock_train_and_test_scripts(data, tmp_path):
    roots = [f"{split}_dataloader.dataset.data_root={data}" for split in ("train", "val", "test")]
    options = "--cfg-options", *roots
    resolve = '__import__("mmrsod").resolve_input_size(globals())'
    (config := tmp_path / "small.py").write_text(
        f"_base_ = {str(TINY)!r}\ninput_size = 48\n{resolve}"
    )
    run(TOOLS / "train.py", config, "--work-dir", tmp_path / "run", *options)
    stored = (tmp_path / "run/small.py").read_text()
    assert set(re.findall(r"scale=\(\s*(\d+)", stored)) == {"48"}
    model = config, tmp_path / "run/epoch_4.pth", "--tta"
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


STOCK_CONFIG = """
_base_ = ["mmseg::_base_/models/upernet_r50.py", "mmseg::_base_/default_runtime.py",
          "mmseg::_base_/schedules/schedule_20k.py"]
custom_imports = dict(imports=["mmrsod.models"])
model = dict(
    pretrained=None,
    data_preprocessor=dict(size_divisor=1),
    backbone=dict(stem_channels=4, base_channels=2),
    decode_head=dict(_delete_=True, type="RDNetHead", in_channels=(8, 16, 32, 64), channels=4,
                     num_classes=3),
    auxiliary_head=None,
)
dataset = dict(
    type="BaseSegDataset", data_root="DATA", img_suffix=".png",
    data_prefix=dict(img_path="images", seg_map_path="labels"),
    metainfo=dict(classes=("a", "b", "c"), palette=[[0, 0, 0], [9, 9, 9], [99, 99, 99]]),
    pipeline=[dict(type=t) for t in ("LoadImageFromFile", "LoadAnnotations", "PackSegInputs")],
)
train_dataloader = dict(batch_size=2, sampler=dict(type="InfiniteSampler"), dataset=dataset)
val_dataloader = test_dataloader = dict(
    sampler=dict(type="DefaultSampler", shuffle=False), dataset=dataset
)
val_evaluator = test_evaluator = dict(type="IoUMetric")
train_cfg = dict(max_iters=2, val_interval=1)
default_hooks = dict(checkpoint=dict(interval=1, save_best="mIoU", save_last=True))
"""


def test_a_stock_config_that_imports_only_our_models_trains_resumes_and_tests(tmp_path):
    random = np.random.default_rng(0)
    for folder, shape, top in ("images", (32, 32, 3), 256), ("labels", (32, 32), 3):
        (tmp_path / folder).mkdir()
        for name in "a.png", "b.png":
            Image.fromarray(random.integers(0, top, shape, np.uint8)).save(tmp_path / folder / name)
    (config := tmp_path / "stock.py").write_text(STOCK_CONFIG.replace("DATA", tmp_path.as_posix()))
    run(TOOLS / "train.py", config, "--work-dir", tmp_path / "run")

    cfg = Config.fromfile(config)
    cfg.work_dir, cfg.resume, cfg.train_cfg.max_iters = str(tmp_path / "run"), True, 3
    Runner.from_cfg(cfg).train()
    (best,) = tmp_path.glob("run/best*.pth")
    cfg.work_dir, cfg.resume, cfg.load_from = str(tmp_path / "stock"), False, str(best)
    stock = Runner.from_cfg(cfg).test()  # all that test.py does
    assert mmrsod("test", config, best, "--work-dir", tmp_path / "ours") == 0
    assert logged_scores(tmp_path / "ours")["mIoU"] == pytest.approx(stock["mIoU"])


def test_get_flops_and_browse_dataset(data, tmp_path, monkeypatch):
    printed = run("-m", "mmrsod.mmseg_tools", "get_flops", "rdnet_demo", "--shape", 64).stdout
    assert re.search(r"Flops: [\d.]+M\nParams: [\d.]+[KM]", printed)
    monkeypatch.setattr("sys.argv", [])
    root = f"train_dataloader.dataset.data_root={data}"
    arguments = ["--not-show", "--output-dir", str(tmp_path), "--cfg-options", root]
    (config := tmp_path / "child.py").write_text(f"_base_ = {str(TINY)!r}\ninput_size = 48")
    run_script("browse_dataset.py", [str(config), *arguments, "train_dataloader.dataset.indices=2"])
    assert len(list(tmp_path.glob("*.jpg"))) == 2


def test_the_onedl_fork_of_mmseg_may_have_a_newer_mmcv(tmp_path):
    for package, text in ("mmcv", "__version__ = '2.3.6'"), ("mmseg", ""):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text(text)
    (tmp_path / "onedl_mmsegmentation-1.4.2.dist-info").mkdir()
    run("-c", "import mmrsod, mmseg", cwd=tmp_path)
