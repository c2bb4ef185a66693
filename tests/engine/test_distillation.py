"""Distillation, and learning from unlabelled images."""

import math
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.hooks import Hook
from mmseg.registry import HOOKS
from PIL import Image
from support import TINY, TINY_DCPNET, build_model, mmrsod
from torch.testing import assert_close

from mmrsod import Predictor, UserError, train
from mmrsod.engine import MeanTeacherHook
from mmrsod.engine.distillation import (
    Teacher,
    affinity_loss,
    class_logits,
    denormalize,
    map_loss,
    normalize,
)
from mmrsod.engine.mean_teacher import strong_augment

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@HOOKS.register_module(force=True)
class StepWatchHook(Hook):
    priority = "LOWEST"
    steps = []  # noqa: RUF012

    def before_train(self, runner):
        self.steps.clear()

    def after_train_iter(self, runner, data_batch, outputs, **kwargs):
        step = dict(samples=data_batch["data_samples"], losses=outputs)
        step["sides"] = {image.shape[-1] for image in data_batch["inputs"]}
        for hook in runner.hooks:
            if isinstance(hook, MeanTeacherHook):
                for name, model in ("teacher", hook._teacher), ("student", runner.model):
                    step[name] = model.decode_head.conv_seg.weight.detach().clone()
        self.steps.append(step)


WATCHED = dict(custom_hooks=[dict(type="StepWatchHook")])


def test_the_map_loss_by_hand():
    logits = class_logits(torch.tensor([[[[2.0, 50.0]]]]), (1, 2))
    targets = torch.tensor([[[[0.1, 1.0]], [[0.9, 0.0]]]])
    own = 1 / (1 + math.exp(-2 / 2))
    expected = 4 * (0.9 * math.log(0.9 / own) + 0.1 * math.log(0.1 / (1 - own)))
    loss = map_loss(logits, targets, torch.tensor([[[1.0, 0.0]]]), temperature=2)
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_the_affinity_loss_by_its_equation():
    own, theirs = torch.randn(2, 3, 2, 2), torch.randn(2, 5, 4, 4)

    def cosines(maps):
        maps = (maps - maps.mean((0, 2, 3), keepdims=True)) / maps.std((0, 2, 3), keepdims=True)
        places = maps.reshape(2, -1, 4).transpose(0, 2, 1)
        length = np.linalg.norm
        return np.array([a @ b / length(a) / length(b) for n in places for a in n for b in n])

    pooled = theirs.numpy().reshape(2, 5, 2, 2, 2, 2).mean((3, 5))
    expected = ((cosines(own.numpy()) - cosines(pooled)) ** 2).mean()
    assert affinity_loss(own, theirs).item() == pytest.approx(expected, rel=1e-3)
    assert affinity_loss(own, 7 * own.flip(1) + 3).item() < 1e-8


def test_a_teacher_sees_what_predict_would_however_its_student_normalises(model_file, data):
    image = np.array(Image.open(min((data / "test-images").iterdir())).resize((64, 64)))
    pixels = torch.tensor(image).permute(2, 0, 1).flip(0)
    student = build_model()
    student.data_preprocessor.channel_conversion = False
    student.data_preprocessor.mean += 40
    inputs = student.data_preprocessor(dict(inputs=[pixels]))["inputs"]
    assert_close(normalize(student, pixels[None].float()), inputs)

    output = Teacher(model_file, torch.device("cpu")).forward(denormalize(student, inputs), True)
    taught = class_logits(output.logits, (64, 64)).softmax(1)[0, 1]
    assert np.abs(taught.numpy() - Predictor(model_file)(image)).max() < 0.01


def test_a_student_nears_its_teachers_and_its_checkpoint_holds_nothing_of_them(model_file, data):
    teachers = [shutil.copy(model_file, name) for name in ("a.safetensors", "b.safetensors")]
    distances = []
    for weight in 1e-6, 100:  # the first is a control, which only measures
        options = {f"default_hooks.distillation.{n}_weight": weight for n in ("map", "feature")}
        options |= WATCHED | {"train_cfg.max_epochs": 3, "train_cfg.val_interval": 3}
        options |= {"optim_wrapper.optimizer.lr": 0.03, "param_scheduler": None}
        arguments = dict(work_dir=str(weight), teachers=teachers, cfg_options=options)
        checkpoint = train(TINY_DCPNET, data_root=data, **arguments)
        last = [step["losses"] for step in StepWatchHook.steps[-4:]]
        names = "distil.loss_maps", "distil.loss_features"
        distances.append([sum(step[name].item() for step in last) / weight for name in names])
    assert (np.divide(*distances) > 1.1).all(), distances
    saved = torch.load(checkpoint)["state_dict"]
    assert saved.keys() == build_model(TINY_DCPNET).state_dict().keys()


def test_an_unusable_teacher_is_refused(model_file, trained, data):
    def refusal(teacher, **options):
        with pytest.raises(UserError) as caught:
            train(TINY, data_root=data, work_dir="run", teachers=[teacher], cfg_options=options)
        return str(caught.value)

    assert "Export" in refusal(trained / "epoch_4.pth")
    assert "large.safetensors is not a file" in refusal("large.safetensors")
    classes = {"model.decode_head.num_classes": 5, "model.decode_head.loss_decode": None}
    assert "has 2 classes, and the student 5" in refusal(model_file, **classes)


@pytest.mark.parametrize("shape", [(48, 48), (32, 64)])
def test_strong_augmentation_moves_the_targets_with_the_pixels(shape):
    targets = torch.zeros(32, 1, *shape)
    for target, (top, left) in zip(targets, torch.randint(4, 16, (32, 2)), strict=True):
        target[:, top : top + 12, left : left + 14] = 1
    pixels, moved = strong_augment(40 + 120 * targets.expand(-1, 3, -1, -1), targets)
    assert (moved - targets).abs().mean() > 0.05
    for image, target in zip(pixels.mean(1), moved[:, 0], strict=True):
        if (target > 0.99).sum() > 30:
            assert image[target > 0.99].median() > image[target < 0.01].median() + 20
    brightness = pixels.mean(1).flatten().numpy()
    assert np.corrcoef(brightness, moved.flatten().numpy())[0, 1] > 0.75


def test_unlabelled_images_join_each_batch_and_the_run_resumes_exactly(
    data, model_file, tmp_path, capsys
):
    more = shutil.copytree(data / "train-images", tmp_path / "more")
    for path in (data / "test-images").iterdir():
        turned = Image.open(path).transpose(Image.Transpose.ROTATE_90)
        turned.save(more / f"test_{path.name}", quality=85)
    options = WATCHED | {"train_cfg.max_epochs": 3, "default_hooks.unlabelled.momentum": 0.9}
    arguments = dict(data_root=data, unlabelled=more, cfg_options=options)
    train(TINY, work_dir="run", **arguments)
    said = capsys.readouterr().out
    assert "Leaving out 9 unlabelled images" in said
    assert "from 16 unlabelled images" in said

    steps = list(StepWatchHook.steps)
    assert [len(step["samples"]) for step in steps] == [4] * 3 + [8] * 9
    added = [sample for step in steps for sample in step["samples"][4:]]
    assert all(sample.img_path.startswith(str(more)) for sample in added)
    assert {0, 255} <= set(torch.cat([s.gt_sem_seg.data for s in added]).unique().tolist())
    assert_close(steps[3]["teacher"], 0.9 * steps[2]["student"] + 0.1 * steps[3]["student"])
    assert_close(steps[8]["teacher"], 0.9 * steps[7]["teacher"] + 0.1 * steps[8]["student"])

    whole = torch.load("run/epoch_3.pth")["state_dict"]
    assert whole.keys() == build_model().state_dict().keys()
    (tmp_path / "run/epoch_3.pth").unlink()
    train(TINY, work_dir="run", resume=True, **arguments)
    assert_close(torch.load("run/epoch_3.pth")["state_dict"], whole, rtol=0, atol=0)

    for path in sorted(more.iterdir())[:5]:  # at most four of these were left out
        path.unlink()
    with pytest.raises(UserError, match="The unlabelled images differ"):
        train(TINY, work_dir="run", resume=True, **arguments)
    with pytest.raises(UserError, match="The teachers and the unlabelled images differ"):
        train(TINY, work_dir="run", resume=True, data_root=data, teachers=[model_file])


def test_a_stock_student_learns_from_both_at_its_batches_own_sizes(model_file, data, capsys):
    head = dict(type="DAHead", in_channels=8, in_index=4, channels=8, pam_channels=4, num_classes=2)
    changes = dict(
        model=dict(neck=None, auxiliary_head=None, decode_head=dict(head, _delete_=True)),
        custom_hooks=[dict(type="RisingSizeHook", sides=(32, 48, 56)), dict(type="StepWatchHook")],
        train_cfg=dict(max_epochs=2),
    )
    own = "_base_.train_dataloader.dataset.pipeline[-1].type = 'PackSegInputs'"
    lines = [f"_base_ = {str(TINY)!r}", own, *(f"{key} = {part}" for key, part in changes.items())]
    Path("stock.py").write_text("\n".join(lines))
    words = "train", "stock.py", "--data-root", data, "--teacher", model_file, "--unlabelled"
    option = "default_hooks.unlabelled.burn_in=0"
    assert mmrsod(*words, data / "train-images", "--cfg-options", option) == 0
    assert [step["sides"] for step in StepWatchHook.steps] == [{32}] * 4 + [{56}] * 4
    assert {len(step["samples"]) for step in StepWatchHook.steps} == {8}
    next_command = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert option in next_command
    assert mmrsod(*next_command[1:]) == 0


def test_a_configs_own_test_folder_is_no_unlabelled_data(data):
    folders = dict(img_path="test-images", seg_map_path="test-labels")
    options = {"test_dataloader.dataset.data_prefix": folders}
    with pytest.raises(UserError, match="validated or tested on"):
        train(TINY, data_root=data, unlabelled=data / "test-images", cfg_options=options)


def test_unusable_unlabelled_images_are_refused_before_the_first_step(data, tmp_path, capsys):
    words = ["train", TINY, "--data-root", data, "--work-dir", "run", "--unlabelled"]
    assert mmrsod(*words, data / "test-images") == 1
    assert "validated or tested on" in capsys.readouterr().err
    (tmp_path / "cut.png").write_bytes(b"\x89PNG")
    assert mmrsod(*words, tmp_path / "cut.png") == 1
    assert "cut.png" in capsys.readouterr().err
    assert mmrsod(*words, "nowhere") == 1
    assert "See --unlabelled" in capsys.readouterr().err
