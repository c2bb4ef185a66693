from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image
from support import samples

from mmrsod import UserError
from mmrsod.datasets import multi_scale_collate


def items(images, labels):
    pairs = zip(images, samples(labels), strict=True)
    return [dict(inputs=image, data_samples=sample) for image, sample in pairs]


def test_each_batch_has_one_of_the_sizes():
    np.random.seed(0)
    sizes = Counter()
    for _ in range(90):
        images = torch.zeros(2, 3, 100, 176, dtype=torch.uint8)
        batch = multi_scale_collate(items(images, images[:, 0].long()), divisor=16)
        labels = [sample.gt_sem_seg.data for sample in batch["data_samples"]]
        (size,) = {tuple(part.shape[1:]) for part in batch["inputs"] + labels}
        sizes[size] += 1
    assert set(sizes) == {(80, 128), (100, 176), (128, 224)}
    assert min(sizes.values()) > 20


@pytest.mark.parametrize("scale", [0.75, 1.25])
def test_images_and_labels_equal_pillows(scale):
    image = torch.randint(256, (3, 128, 128), dtype=torch.uint8)
    soft, classes = torch.rand(128, 128), torch.randint(7, (128, 128))
    soft[:, 64:] = classes[:, 64:] = 255
    batch = multi_scale_collate(items([image] * 2, [soft, classes]), [scale])
    new_soft, new_classes = (sample.gt_sem_seg.data[0] for sample in batch["data_samples"])
    side = round(128 * scale)

    def resized(array, how=Image.Resampling.BILINEAR, width=side):
        return np.asarray(Image.fromarray(array.float().numpy()).resize((width, side), how))

    np.testing.assert_allclose(batch["inputs"][0][1], resized(image[1]), atol=1.01)
    # As if the image ended where its labels do.
    left = resized(soft[:, :64], width=side // 2)
    np.testing.assert_allclose(new_soft[:, : side // 2], left, atol=1e-4)
    assert (new_soft[:, side // 2 :] == 255).all()
    centres = ((torch.arange(side) + 0.5) / scale).long()
    assert torch.equal(new_classes, classes[centres][:, centres])


def test_bad_scales_are_refused():
    with pytest.raises(UserError, match="scales"):
        multi_scale_collate([], scales=0.5)
