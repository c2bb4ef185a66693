"""What a GPU needs of our modules, checked without one."""

from contextlib import nullcontext
from functools import partial

import pytest
import torch
from mmengine import Config
from support import TINY, TINY_DCPNET, build_model, mmrsod, samples
from torch.testing import assert_close

from mmrsod import config_path
from mmrsod.engine.wrappers import compile_layers


@pytest.mark.parametrize("config", ["rdnet_swin_eorssd", "dcpnet_pvt_r50_eorssd"])
def test_no_value_is_read_back_from_the_device(config, monkeypatch):
    """A meta tensor has no values, so whatever would wait for a GPU fails on it."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())  # it has none for meta
    cfg = Config.fromfile(config_path(config))
    if "swin" in config:
        cfg.model.backbone.depths = (2, 2, 2, 2)
    model = build_model(cfg).to("meta")
    images = torch.empty(2, 3, 96, 96, device="meta")
    losses = model.loss(images, samples(torch.empty(2, 96, 96, device="meta")))
    sum(losses.values()).backward()
    assert all(weight.grad is not None for weight in model.parameters())
    assert model.eval()(images).shape[:2] == (2, 1)


@pytest.mark.parametrize("config", [TINY, TINY_DCPNET])
def test_training_and_inference_compile_without_a_graph_break(config):
    torch.compiler.reset()
    model, images = build_model(config), torch.randn(2, 3, 64, 64)
    labels = samples(torch.rand(2, 64, 64).round())

    def results():
        torch.manual_seed(0)
        model.zero_grad()
        with torch.no_grad():
            logits = model.eval()(images)
        state = {name: value.clone() for name, value in model.state_dict().items()}
        sum(model.train().loss(images, labels).values()).backward()
        model.load_state_dict(state)
        return logits, {name: weight.grad for name, weight in model.named_parameters()}

    expected = results()
    compile_layers(model, fullgraph=True, backend="eager")
    assert_close(results(), expected, atol=1e-3, rtol=1e-3)


def test_the_commands_compile_and_explain_a_failure(data, trained, tmp_path, monkeypatch, capfd):
    def no_compiler(graph, inputs):
        raise OSError("no compiler")

    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=no_compiler))
    source = TINY, "--checkpoint", trained / "epoch_4.pth"
    for words in (
        ("train", TINY, "--data-root", data, "--work-dir", tmp_path / "run"),
        ("predict", data / "test-images", "--model", *source, "--out", tmp_path / "maps"),
    ):
        assert mmrsod(*words, "--compile") == 1
        assert "--compile" in capfd.readouterr().err
