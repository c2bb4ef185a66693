"""`input_size` reaches every pipeline, or the config is refused."""

import copy

import mmseg.apis
import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner
from support import REPO, TINY, mmrsod

from mmrsod import UserError, config_path
from mmrsod.apis.configs import read_config
from mmrsod.formats.input_size import apply_input_size
from mmrsod.formats.model_file import read_model_spec
from mmrsod.models import TimmEncoder

RESOLVE = '\n__import__("mmrsod").resolve_input_size(globals())'
# A child config that gives its test size in numbers.
SPELT_OUT = """
resize = dict(_base_.resize, scale=(96, 96))
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
"""


def child(path, base, text):
    path.write_text(f"_base_ = {str(base)!r}\n{text}\n")
    return path


def values(part, name):
    """Return every value under that key, at any depth."""
    if isinstance(part, Config):
        part = part.to_dict()
    found = {part[name]} if isinstance(part, dict) and name in part else set()
    inner = part.values() if isinstance(part, dict) else part if type(part) in (list, tuple) else ()
    return found.union(*(values(item, name) for item in inner))


@pytest.fixture
def seen(monkeypatch):
    """The sizes that reach a backbone."""
    sizes, forward = set(), TimmEncoder.forward

    def watch(self, x):
        sizes.add(tuple(x.shape[2:]))
        return forward(self, x)

    monkeypatch.setattr(TimmEncoder, "forward", watch)
    return sizes


def test_input_size_reaches_every_size_in_the_shipped_configs():
    paths = (REPO / "configs").glob("[!_]*/*_eorssd.py")
    for path in [*paths, config_path("rdnet_backbone_vit")]:
        cfg = read_config(path, {"input_size": (160, 224)})
        assert values(cfg, "scale") == {(224, 160)}, path
        assert values(cfg, "img_size") | values(cfg, "final_size") <= {(160, 224)}, path
    assert values(cfg, "img_size")
    assert cfg.test_evaluator.also.paper.size == 384


def test_every_way_to_set_input_size(tmp_path):
    padded = 'model = dict(data_preprocessor=dict(size="input_size", size_divisor=None))'
    base = child(tmp_path / "base.py", TINY, padded)
    read_config(base).dump(stored := tmp_path / "stored.py")
    read_config(base).dump(as_json := tmp_path / "stored.json")
    resolved = child(tmp_path / "resolved.py", base, RESOLVE)
    Config.fromfile(resolved).dump(stored_by_mmseg := tmp_path / "stored_by_mmseg.py")
    (edited := tmp_path / "edited.py").write_text(
        stored.read_text().replace("input_size=64", "input_size=80")
    )
    in_a_tuple = "train_dataloader = dict(dataset=dict(pipeline=(_base_.resize,)))"
    from_base = "input_size = 80\n" + TRAINS_AT.format("[_base_.input_size] * 2")
    for cfg in (
        read_config(child(tmp_path / "child.py", base, "input_size = 80")),
        read_config(child(tmp_path / "of_stored.py", stored, "input_size = 80")),
        read_config(child(tmp_path / "tuple.py", base, f"input_size = 80\n{in_a_tuple}")),
        read_config(edited),
        read_config(as_json, dict(input_size=[80, 80])),
        read_config(stored_by_mmseg, dict(input_size=80)),
        read_config(child(tmp_path / "from_base.py", base, from_base)),
        Config.fromfile(child(tmp_path / "for_mmseg.py", base, f"input_size = 80{RESOLVE}")),
        Config.fromfile(child(tmp_path / "again.py", stored, f"input_size = 80{RESOLVE}")),
    ):
        assert values(cfg, "scale") == {cfg.model.data_preprocessor.size} == {(80, 80)}
    assert values(Config.fromfile(TINY), "scale") == {(64, 64)}


def test_a_number_stays_even_if_it_equals_the_inherited_size(tmp_path):
    text = "input_size = 80" + SPELT_OUT.replace("96", "64")
    cfg = read_config(child(tmp_path / "child.py", TINY, text))
    assert values(cfg.train_dataloader, "scale") == {(80, 80)}
    assert values(cfg.test_dataloader, "scale") == {(64, 64)}


def test_plain_mmengine_reads_the_shipped_configs_as_mmrsod_does():
    for path in (REPO / "configs").glob("[!_]*/**/*.py"):
        plain = Config.fromfile(path)
        applied = copy.deepcopy(plain)
        apply_input_size(applied)
        for name in "scale", "img_size", "final_size":
            assert values(plain, name) == values(applied, name), path


def test_a_size_in_numbers_stays_and_a_later_input_size_is_refused(tmp_path):
    own = child(tmp_path / "own.py", TINY, SPELT_OUT)
    read_config(own).dump(stored := tmp_path / "stored.py")
    for path in own, stored:
        assert values(read_config(path).test_dataloader, "scale") == {(96, 96)}
        for size in 64, 80:
            missed = r"does not reach test_dataloader.dataset.pipeline.1.scale=\(96, 96\)"
            with pytest.raises(UserError, match=missed):
                read_config(path, dict(input_size=size))
            with pytest.raises(UserError, match=missed):
                read_config(child(tmp_path / "child.py", path, f"input_size = {size}"))
    both = read_config(child(tmp_path / "both.py", TINY, f"input_size = 80{SPELT_OUT}"))
    assert values(both.train_dataloader, "scale") == {(80, 80)}
    assert values(both.test_dataloader, "scale") == {(96, 96)}


ALL_SPELT_OUT = f"""{SPELT_OUT}tta_pipeline = test_pipeline
val_dataloader = test_dataloader
train_dataloader = dict(dataset=dict(pipeline=[resize]))
"""
TRAINS_AT = "train_dataloader = dict(dataset=dict(pipeline=[dict(type='Resize', scale={})]))"


@pytest.mark.parametrize(
    ("parent", "text", "message"),
    [
        (SPELT_OUT, "input_size = 80\nmodel = dict(neck=[dict(scale=2)])", r"scale=\(96, 96"),
        (SPELT_OUT, "input_size = 80\n" + TRAINS_AT.format((80, 80)), r"scale=\(96, 96"),
        ("", f"input_size = 80{ALL_SPELT_OUT}", r"scale=\(96, 96"),
        ("", TRAINS_AT.format(("input_size",) * 2), "once, for both sides"),
        ("test_pipeline = [dict(scale=(96, 96))]", "input_size = 80", "reach test_pipeline"),
        ("", "test_pipeline = [dict(type='Resize', scale=(96, 96))]", "test_pipeline alone"),
        ("", "crop_size=(96, 96)", "Set input_size"),
    ],
)
def test_a_childs_size_is_never_ignored(tmp_path, parent, text, message):
    base = child(tmp_path / "parent.py", TINY, parent)
    with pytest.raises(UserError, match=message):
        read_config(child(tmp_path / "child.py", base, text))


def test_a_stock_dataset_and_a_variable_of_the_users_own(tmp_path):
    stock = config_path("rdnet_head_r50_loveda")
    padded = "input_size = 256\ncrop_size = (256, 256)\nmodel = dict(size=crop_size)"
    with pytest.raises(UserError, match="does not reach"):
        read_config(child(tmp_path / "padded.py", stock, padded))
    own = "input_size = (96, 80)" + ALL_SPELT_OUT.replace("(96, 96)", "input_size")
    assert values(read_config(child(tmp_path / "own.py", TINY, own)).resize, "scale") == {(96, 80)}
    old = read_config(child(tmp_path / "old.py", TINY, ALL_SPELT_OUT))
    old.dump(stored := tmp_path / "stored.py")
    assert values(read_config(stored).test_dataloader, "scale") == {(96, 96)}


def test_a_stored_config_with_no_record_tells_a_variable_from_a_new_size(tmp_path):
    flat = f"model = dict()\n{TRAINS_AT.format((96, 80))}\ninput_size = "
    (path := tmp_path / "flat.py").write_text(flat + "(96, 80)")
    assert values(read_config(path), "scale") == {(96, 80)}
    path.write_text(flat + "448")
    with pytest.raises(UserError, match="does not reach"):
        read_config(path)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        *(
            (TINY, dict(input_size=v), "whole pixels")
            for v in (0, 64.5, "64x64", None, (3, 64, 64))
        ),
        (TINY, dict(crop_size=(96, 96)), "Set input_size"),
        (TINY, {"train_pipeline.2.scale": (96, 96)}, "set input_size"),
        ("rdnet_head_r50_loveda", dict(input_size=256), "does not reach"),
        (
            TINY,
            dict(input_size=96, custom_hooks=[dict(type="RisingSizeHook", sides=(32, 64))]),
            "final_size",
        ),
    ],
)
def test_what_would_be_ignored_is_refused(name, options, message):
    with pytest.raises(UserError, match=message):
        read_config(name, options)


def test_a_fine_tune_on_labels_refuses_input_size():
    with pytest.raises(UserError, match="keeps the model file's input_size"):
        read_config("shipped", dict(input_size=448), on_objects=True)


def test_mmengine_is_not_patched():
    settings = dict(input_size=64, pipeline=[dict(scale="input_size")])
    assert Config(settings).to_dict() == settings


def test_mmsegs_tools_stop_at_a_size_that_is_not_applied(data, trained, tmp_path):
    checkpoint, image = str(trained / "epoch_4.pth"), str(data / "test-images/synthetic_001.jpg")
    model = mmseg.apis.init_model(str(TINY), checkpoint, "cpu", dict(input_size=48))
    with pytest.raises(UserError, match="resolve_input_size"):
        mmseg.apis.inference_model(model, image)
    config = child(tmp_path / "child.py", TINY, "input_size = 56")
    with pytest.raises(UserError, match="resolve_input_size"):
        mmseg.apis.MMSegInferencer(str(config), checkpoint, device="cpu")
    settings = Config.fromfile(trained / "tiny_rdnet.py")
    settings.update(input_size=48, work_dir=str(tmp_path / "run"))
    with pytest.raises(UserError, match="resolve_input_size"):
        Runner.from_cfg(settings).train()


def test_mmsegs_inference_apis(data, trained, tmp_path, seen):
    checkpoint, image = str(trained / "epoch_4.pth"), str(data / "test-images/synthetic_001.jpg")
    model = mmseg.apis.init_model(read_config(TINY, dict(input_size=(40, 72))), checkpoint, "cpu")
    mmseg.apis.inference_model(model, image)
    config = child(tmp_path / "child.py", TINY, f"input_size = 56{RESOLVE}")
    mmseg.apis.MMSegInferencer(str(config), checkpoint, device="cpu")(image)
    assert seen == {(40, 72), (56, 56)}


@pytest.mark.parametrize("from_file", [False, True])
def test_a_checkpoint_keeps_the_size_of_its_run(
    data, model_file, tmp_path, seen, capsys, from_file
):
    source = model_file if from_file else TINY
    options = "--cfg-options", "input_size=48", "train_cfg.max_epochs=1"
    assert mmrsod("train", source, "--data-root", data, "--work-dir", tmp_path, *options) == 0
    checkpoint = tmp_path / "epoch_1.pth"
    assert torch.load(checkpoint)["meta"]["input_size"] == dict(in_file=(64, 64), trained=(48, 48))
    args = "--data-root", data, "--work-dir", tmp_path / "test", "--tta"
    assert mmrsod("test", source, checkpoint, *args) == 0
    if not from_file:
        assert mmrsod("train", source, "--data-root", data, "--work-dir", tmp_path, "--resume") == 1
        assert "was given input_size=48" in capsys.readouterr().err
    assert seen == {(48, 48)}

    def exported_scale(name, source, *options):
        out = tmp_path / f"{name}.safetensors"
        assert mmrsod("export", source, "--checkpoint", checkpoint, "--out", out, *options) == 0
        return read_model_spec(out).steps[0]["scale"]

    assert exported_scale("kept", source) == (48, 48)
    assert exported_scale("option", source, "--cfg-options", "input_size=64") == (64, 64)
    if not from_file:
        config = child(tmp_path / "child.py", TINY, "input_size = (80, 96)")
        assert exported_scale("child", config) == (96, 80)
