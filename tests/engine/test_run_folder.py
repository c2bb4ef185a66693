"""A run keeps to its own data and its own files."""

import errno
import shutil
from pathlib import Path

import pytest
import torch
from mmengine.fileio import LocalBackend
from mmengine.visualization import LocalVisBackend
from PIL import Image, ImageOps
from support import TINY, mmrsod

from mmrsod.engine.run_folder import RunFolder

LONGER = "--resume", "--cfg-options", "train_cfg.max_epochs=5"


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def train(root, work_dir, *args):
    return mmrsod("train", TINY, "--data-root", root, "--work-dir", work_dir, *args)


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@pytest.fixture
def other_data(data, tmp_path):
    """The same names, with one mask changed."""
    root = shutil.copytree(data, tmp_path / "other")
    mask = min((root / "train-labels").iterdir())
    ImageOps.mirror(Image.open(mask)).save(mask)
    return root


def test_a_refused_resume_touches_nothing(data, other_data, run, capfd):
    before = tree(run)
    assert train(other_data, run, *LONGER) == 1
    assert "run on other data" in capfd.readouterr().err
    assert train(data, run, *LONGER, "optim_wrapper.optimizer.type=Adam") == 1
    assert "another optimiser" in capfd.readouterr().err
    assert tree(run) == before


def test_a_run_that_the_lock_refuses_touches_nothing(data, run, capfd):
    first = RunFolder(run)
    first.claim(None, True)
    before = tree(run)
    assert train(data, run, *LONGER) == 1
    assert "Another run is training" in capfd.readouterr().err
    assert tree(run) == before


def test_testing_in_a_runs_folder_keeps_its_config(data, run):
    before = (run / TINY.name).read_text()
    assert mmrsod("test", TINY, run / "epoch_4.pth", "--data-root", data, "--work-dir", run) == 0
    assert (run / TINY.name).read_text() == before


def test_moved_data_resumes_and_only_the_runs_own_files_are_rotated(data, run, tmp_path):
    (best,) = run.glob("best*")
    worse = torch.load(best)
    worse["meta"]["score"] = 0.0  # so that the resumed run finds a new best
    torch.save(worse, best)
    another_runs = torch.load(run / "epoch_3.pth")
    another_runs["meta"].update(run_id="another", epoch=1)
    torch.save(another_runs, run / "epoch_1.pth")
    shutil.copy(run / "epoch_3.pth", run / "iter_2.pth")
    shutil.copy(best, run / "best_S_epoch_0.pth")
    (run / "epoch_0.pth").write_text("the user's")

    assert train(shutil.copytree(data, tmp_path / "moved"), run, *LONGER) == 0
    names = {path.stem for path in run.glob("*.pth")}
    theirs = {"epoch_0", "epoch_1", "iter_2", "best_S_epoch_0"}
    assert names > theirs
    assert {name for name in names - theirs if "best" not in name} == {"epoch_4", "epoch_5"}
    assert len(names - theirs) == 3
    assert "max_epochs=5" in (run / TINY.name).read_text()


def test_a_full_disk_gives_a_message_and_keeps_the_checkpoints(data, run, monkeypatch, capfd):
    def put_half(self, content, path):
        Path(path).write_bytes(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    before = {path: path.read_bytes() for path in run.glob("*.pth*")}
    monkeypatch.setattr(LocalBackend, "put", put_half)
    assert train(data, run, *LONGER) == 1
    assert "epoch_5.pth could not be saved (No space left" in capfd.readouterr().err
    assert {path: path.read_bytes() for path in run.glob("*.pth*")} == before


def test_a_disk_too_full_for_the_log_gives_a_message(data, run, monkeypatch, capfd):
    def refuse(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(LocalVisBackend, "add_scalars", refuse)
    assert train(data, run, *LONGER) == 1
    assert f"{run} could not be written (No space left" in capfd.readouterr().err


def test_fine_tunes_get_a_folder_each_and_resume_their_own(
    model_file, data, other_data, tmp_path, monkeypatch
):
    def fine_tune(root, epochs, *flags):
        options = "--cfg-options", f"train_cfg.max_epochs={epochs}"
        return mmrsod("train", model_file, "--data-root", root, *flags, *options)

    monkeypatch.chdir(tmp_path)
    assert fine_tune(data, 1) == 0
    first = tree(tmp_path / "work_dirs/tiny_finetuned")
    images = other_data / "train-images"
    for image in sorted(images.iterdir())[:4]:  # more than validation could hold
        ImageOps.mirror(Image.open(image)).save(image)
    assert fine_tune(other_data, 1) == 0
    assert fine_tune(other_data, 2, "--resume") == 0
    assert tree(tmp_path / "work_dirs/tiny_finetuned") == first
    assert (tmp_path / "work_dirs/tiny_finetuned_2/epoch_2.pth").exists()


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_disk_without_locks_still_admits_one_run_at_a_time(data, tmp_path, monkeypatch, capfd):
    def flock(*args):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", flock)
    first = RunFolder(tmp_path)
    first.lock()
    assert train(data, tmp_path, "--steps", 1) == 1
    assert ".training.lock.held" in capfd.readouterr().err
    first.release()
    assert train(data, tmp_path, "--steps", 1) == 0
