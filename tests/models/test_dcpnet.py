"""DCPNet's modules against their equations, and the conversion of the authors' weights."""

import numpy as np
import pytest
import torch
from mmseg.apis import init_model
from support import Trap, mmrsod, run
from torch.testing import assert_close

from mmrsod import config_path
from mmrsod.models import MCIM, FWBMNeck


def test_converted_weights_give_the_authors_logits(real_data, tmp_path):
    parity = real_data.parent / "dcpnet-parity"
    if not parity.is_dir():
        pytest.skip("no dcpnet-parity folder beside MMRSOD_DATA")
    run(parity / "make_inputs.py", tmp_path)
    assert mmrsod("convert", "dcpnet", tmp_path / "authors.pth", tmp_path / "ours.pth") == 0
    model = init_model(config_path("dcpnet_pvt_r50_eorssd"), str(tmp_path / "ours.pth"), "cpu")
    with torch.no_grad():
        image = torch.from_numpy(np.load(tmp_path / "input.npy"))
        logits = model.encode_decode(image, [dict(img_shape=(352, 352))])
    assert sum(weight.numel() for weight in model.parameters()) == 99_369_729
    assert np.abs(logits.numpy() - np.load(parity / "logits.npy")).max() < 1e-4
    assert not model.align_corners  # for the step on to the image's own size


def test_convert_refuses_foreign_files_and_overwrites_nothing(tmp_path, capfd):
    source, out = tmp_path / "in.pth", tmp_path / "out.pth"
    for content, message in (
        (dict(weight=torch.zeros(1)), "not a checkpoint of the authors' DCPNet"),
        (dict(weight=Trap(tmp_path / "ran")), "code"),
    ):
        torch.save(content, source)
        assert mmrsod("convert", "dcpnet", source, out) == 1
        assert message in capfd.readouterr().err
    assert mmrsod("convert", "dcpnet", source, source) == 1
    assert "exists" in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    ("exchange", "even"), [("spatial", np.s_[..., ::2]), ("channel", np.s_[:, ::2])]
)
def test_mcim(exchange, even):
    mcim = MCIM((3, 5), 64, exchange).eval()
    x, y = torch.randn(2, 3, 4, 7), torch.randn(2, 5, 4, 7)
    attended = []
    for branch, f in ((mcim.transformer, x), (mcim.cnn, y)):
        z, mlp = branch.align(f), branch.attention
        pooled = z.amax((2, 3), keepdim=True), z.mean((2, 3), keepdim=True)
        attended.append(z * torch.sigmoid(sum(mlp.fc2(mlp.fc1(p).relu()) for p in pooled)))
    a, b = (tensor.clone() for tensor in attended)
    a[even], b[even] = attended[1][even], attended[0][even]
    assert_close(mcim(x, y), (mcim.transformer.restore(a), mcim.cnn.restore(b)))


def test_a_residual_mcim_starts_as_the_identity():
    x, y = torch.randn(2, 3, 4, 7), torch.randn(2, 5, 4, 7)
    assert_close(MCIM((3, 5), 16, "spatial", residual=True)(x, y), (x, y))


def test_fwbm_against_torchs_own_attention():
    neck = FWBMNeck((3, 5), 8, in_index=(0, 1), num_blocks=2, num_heads=2, grid=4)
    maps = torch.randn(2, 3, 4, 4), torch.randn(2, 5, 4, 4)
    x, y = (
        (embed.project(f) + torch.nn.init.normal_(embed.position)).flatten(2).mT
        for embed, f in zip((neck.embed_x, neck.embed_y), maps, strict=True)
    )
    for block in neck.blocks:
        attention = torch.nn.MultiheadAttention(8, 2, batch_first=True)
        projections = block.query, block.key, block.value
        attention.in_proj_weight.data = torch.cat([p.weight for p in projections])
        attention.in_proj_bias.data = torch.cat([p.bias for p in projections])
        attention.out_proj = block.out
        x = x + attention(block.norm_x(x), block.norm_y(y), block.norm_y(y))[0]
        x = x + block.fc2(torch.nn.functional.gelu(block.fc1(block.norm_mlp(x))))
    assert_close(neck(maps)[0], neck.norm(x).mT.reshape(2, 8, 4, 4))
