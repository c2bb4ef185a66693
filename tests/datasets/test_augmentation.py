"""The shipped model's augmentation and rising size."""

import numpy as np
import pytest
from support import TINY, mmrsod

from mmrsod.datasets import RandomColours, RandomMosaicView, RandomView
from mmrsod.models import TimmEncoder


def test_random_view_moves_image_and_mask_together_and_cuts_objects():
    np.random.seed(0)
    mask = np.zeros((90, 120), np.uint8)
    mask[5:20, 8:30] = 1
    fractions = []
    for _ in range(100):
        sample = dict(img=np.dstack([mask * 255] * 3), gt_seg_map=mask, seg_fields=["gt_seg_map"])
        view = RandomView((64, 48))(sample)
        assert view["gt_seg_map"].shape == view["img_shape"] == (48, 64)
        assert np.abs(view["img"][:, :, 0] / 255 - view["gt_seg_map"]).max() < 0.01
        fractions.append(view["gt_seg_map"].mean())
    assert min(fractions) == 0
    assert max(fractions) > 1.3 * mask.mean()
    assert 20 < np.isclose(fractions, mask.mean(), rtol=0.01).sum() < 45  # the whole image


@pytest.mark.parametrize("shape", [(40, 50), (97, 131), (301, 203)])
def test_the_cv2_backend_matches_the_pillow_backend(shape):
    rows, columns = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    waves = np.dstack([np.sin(9 * rows), np.sin(9 * columns), np.sin(5 * (rows + columns))])
    sample = dict(img=(128 + 100 * waves).astype(np.uint8))
    for seed in range(20):
        views = []
        for backend in "pillow", "cv2":
            np.random.seed(seed)
            views.append(RandomView((64, 48), backend=backend)(dict(sample))["img"].astype(int))
        # Half a pixel's shift would make this 3 or more.
        assert np.median(np.abs(views[0] - views[1])) <= 1


def test_a_mosaic_keeps_images_with_their_masks_and_its_own_in_the_middle():
    np.random.seed(0)
    transform, joined = RandomMosaicView(prob=0.5), 0
    for index in range(120):
        height, width = (40, 56) if index < 60 else (64, 48)  # as when the size rises
        mask = (np.random.rand(height, width) > 0.7).astype(np.uint8)
        image = np.dstack([mask * 255, np.full_like(mask, 2 * index), mask])
        view = transform(dict(img=image, gt_seg_map=mask))
        assert np.abs(view["img"][:, :, 0] / 255 - view["gt_seg_map"]).max() < 0.01
        middle = view["img"][height // 2 - 2 : height // 2 + 3, width // 2 - 2 : width // 2 + 3, 1]
        assert view["img"].shape == image.shape
        assert 2 * index in middle
        joined += np.ptp(view["img"][:, :, 1]) > 0
    assert 45 < joined < 75


def test_colours_change_within_bounds_and_sometimes_become_grey():
    np.random.seed(0)
    image = np.full((8, 8, 3), (90, 100, 110), np.uint8)
    colours = np.array([RandomColours()(dict(img=image))["img"][0, 0] for _ in range(400)])
    assert 0.3 < (colours == image[0, 0]).all(1).mean() < 0.5
    assert 0.01 < (np.ptp(colours, axis=1) == 0).mean() < 0.08
    assert 55 < colours.min() < 75
    assert 135 < colours.max() < 180


def test_the_size_rises_by_epoch_and_validation_keeps_its_own(data, tmp_path, monkeypatch):
    seen, forward = [], TimmEncoder.forward

    def watch(self, x):
        seen.append((self.training, x.shape[-1]))
        return forward(self, x)

    monkeypatch.setattr(TimmEncoder, "forward", watch)
    config = tmp_path / "rising.py"
    hooks = [dict(type="RisingSizeHook", sides=(32, 48))]
    config.write_text(f"_base_ = {str(TINY)!r}\ncustom_hooks = {hooks}")
    assert mmrsod("train", config, "--data-root", data, "--work-dir", tmp_path / "run") == 0
    assert [side for training, side in seen if training] == [32] * 8 + [48] * 8
    assert {side for training, side in seen if not training} == {64}
