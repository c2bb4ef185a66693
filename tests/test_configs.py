"""Every shipped config builds and takes a training step, shallower and on small images."""

import functools

import numpy as np
import pytest
import torch
from mmengine import Config
from mmengine.dataset import pseudo_collate
from mmengine.model import revert_sync_batchnorm
from mmengine.optim import build_optim_wrapper
from mmseg.registry import DATASETS
from PIL import Image
from support import REPO, build_model, logged_scores, mmrsod

from mmrsod.engine.safeguards import leaf_datasets

CONFIGS = sorted(p for p in (REPO / "configs").rglob("*.py") if "_base_" not in p.parts)
SHALLOW = {
    "swin": dict(depths=(1, 1, 1, 1)),
    "pvt": dict(depths=(1, 1, 1, 1)),
    "vit_small": dict(depth=4, out_indices=(0, 1, 2, 3), mlp_ratio=0.25, img_size=56),
    "resnet50": dict(layers=(1, 1, 1, 1)),
    "mmpretrain.Swin": dict(arch=dict(embed_dims=128, depths=[1] * 4, num_heads=[4, 8, 16, 32])),
    "mmpretrain.Vision": dict(
        arch=dict(embed_dims=768, num_layers=5, num_heads=12, feedforward_channels=64),
        out_indices=(0, 1, 2, 3, 4),
    ),
}


def shrink(node):
    if isinstance(node, dict):
        node.update({key: None for key in ("pretrained", "init_cfg") if key in node})
        if node.get("type") == "TimmEncoder":
            node["pretrained"] = False
        for start, changes in SHALLOW.items():
            if node.get("model_name", node.get("type", "")).startswith(start):
                node.update(changes)
        node.update(
            {
                key: (64, 64)
                for key in ("scale", "size", "crop_size")
                if isinstance(node.get(key), tuple)
            }
        )
        if "batch_size" in node:
            node.update(
                batch_size=min(node["batch_size"], 2), num_workers=0, persistent_workers=False
            )
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        shrink(child)


@pytest.fixture(scope="session")
def root(data, tmp_path_factory):
    """The scenes in EORSSD's layout, in LoveDA's with three classes, and in own_folders.py's."""
    root = tmp_path_factory.mktemp("layouts")
    for split, own, loveda in (("train", "study", "train"), ("test", "holdout", "val")):
        for folder in (own, f"img_dir/{loveda}", f"ann_dir/{loveda}"):
            (root / folder).mkdir(parents=True)
        for kind, name in (("images", "frames"), ("labels", "outlines")):
            for link in (f"{split}-{kind}", f"{own}/{name}"):
                (root / link).symlink_to(data / f"{split}-{kind}")
        for path in (data / f"{split}-labels").iterdir():
            classes = np.where(np.asarray(Image.open(path)), 4, 1).astype(np.uint8)
            classes[:8], classes[-8:] = 0, 7  # 0 is LoveDA's "no data"
            Image.fromarray(classes).save(root / "ann_dir" / loveda / path.name)
            image = Image.open(data / f"{split}-images" / f"{path.stem}.jpg")
            image.save(root / "img_dir" / loveda / path.name)
    return root


def small_config(path):
    cfg = Config.fromfile(path)
    shrink([part for name, part in cfg.items() if name == "model" or "dataloader" in name])
    return cfg


@functools.cache
def take_step(path, root):
    """Check one step, and return what tells one config's behaviour from another's."""
    cfg = small_config(path)
    torch.manual_seed(0)
    np.random.seed(0)
    model = revert_sync_batchnorm(build_model(cfg))
    for dataset in leaf_datasets(cfg.train_dataloader.dataset):
        dataset.data_root = str(root)
    dataset = DATASETS.build(cfg.train_dataloader.dataset)
    batch = model.data_preprocessor(pseudo_collate([dataset[i] for i in range(3)]), training=True)
    # Shares that each threshold setting sorts differently; the estimate keeps its gradient.
    shares = torch.tensor([0.15, 0.35, 0.6]).view(3, 1, 1, 1)
    for module in model.modules():
        if type(module).__name__ == "ProportionBlock":
            module.register_forward_hook(lambda _, args, estimate: shares + 0.1 * estimate)
    loss, _ = model.parse_losses(model(**batch, mode="loss"))
    assert loss.isfinite()
    optimiser = build_optim_wrapper(model, cfg.optim_wrapper)
    optimiser.backward(loss)
    idle = [name for name, weight in model.named_parameters() if weight.grad is None]
    frozen = [name for name, weight in model.named_parameters() if not weight.requires_grad]
    assert idle == frozen
    assert bool(frozen) == bool(cfg.model.backbone.get("frozen_levels"))
    before = model.decode_head.conv_seg.weight.clone()
    optimiser.step()
    assert not torch.equal(model.decode_head.conv_seg.weight, before)
    return loss.item()


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_config_trains_and_an_ablation_differs_from_its_parent(path, root):
    loss = take_step(path, root)
    if path.parent.name == "ablations":
        parents = dict(rdnet="rdnet_swin_eorssd.py", dcpnet="dcpnet_pvt_r50_eorssd.py")
        parent = path.parents[1] / parents[path.parents[1].name]
        if path.stem.startswith("dcpnet_all_"):
            parent = path.with_name("dcpnet_mcim_only.py")
        assert loss != take_step(parent, root)


def test_the_same_config_gives_the_same_step(root):
    """Without this, differing from a parent would mean nothing."""
    path = REPO / "configs/rdnet/rdnet_swin_eorssd.py"
    assert take_step.__wrapped__(path, root) == take_step(path, root)


@pytest.mark.parametrize(
    "path", [p for p in CONFIGS if p.parent.name == "reuse"], ids=lambda p: p.stem
)
def test_reuse_configs_train_and_test_through_the_commands(path, root, tmp_path):
    cfg = small_config(path)
    by_epoch = "max_epochs" in cfg.train_cfg
    cfg.train_cfg["max_epochs" if by_epoch else "max_iters"] = 2
    cfg.train_dataloader.dataset.indices = 4
    cfg.dump(config := tmp_path / "small.py")
    assert mmrsod("train", config, "--data-root", root, "--work-dir", tmp_path / "train") == 0
    checkpoint = torch.load((tmp_path / "train/last_checkpoint").read_text())
    assert checkpoint["meta"]["iter"] == (4 if by_epoch else 2)

    # A head that calls every pixel an object has a score that the masks alone decide.
    bias = checkpoint["state_dict"]["decode_head.conv_seg.bias"]
    bias[-1 if by_epoch else 3] = 1e4
    torch.save(checkpoint, tmp_path / "all_object.pth")
    args = "--data-root", root, "--work-dir", tmp_path / "test"
    assert mmrsod("test", config, tmp_path / "all_object.pth", *args) == 0
    scores = logged_scores(tmp_path / "test")
    if by_epoch:
        masks = [np.asarray(Image.open(file)) for file in (root / "test-labels").iterdir()]
        assert scores["MAE"] == pytest.approx(np.mean([(mask == 0).mean() for mask in masks]))
    else:
        labels = np.concatenate([np.ravel(Image.open(f)) for f in (root / "ann_dir/val").iterdir()])
        assert scores["aAcc"] == pytest.approx(100 * (labels[labels > 0] == 4).mean(), abs=0.01)


def test_every_config_is_listed_and_has_a_name_of_its_own():
    stems = [path.stem for path in (REPO / "configs").rglob("*.py") if path in CONFIGS]
    assert len(stems) == len(set(stems))
    for path in CONFIGS:
        method = path.relative_to(REPO / "configs").parts[0]
        assert path.name in (REPO / "configs" / method / "README.md").read_text()


def test_the_papers_recipes():
    rdnet = Config.fromfile(REPO / "configs/rdnet/rdnet_swin_orssd.py")
    assert rdnet.optim_wrapper.optimizer == dict(type="RMSprop", lr=1e-5, momentum=0.9)
    assert rdnet.train_dataloader.batch_size == 4
    dcpnet = Config.fromfile(REPO / "configs/dcpnet/dcpnet_pvt_r50_orssd.py")
    assert dcpnet.optim_wrapper.optimizer == dict(type="Adam", lr=1e-4)
    assert (dcpnet.train_dataloader.batch_size, dcpnet.train_dataloader.dataset.times) == (8, 8)
    assert (dcpnet.train_cfg.max_epochs, dcpnet.param_scheduler[0].milestones) == (90, [75])
    assert "val_dataloader" not in rdnet
    assert "val_dataloader" not in dcpnet
