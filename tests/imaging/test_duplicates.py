import numpy as np
from PIL import Image

from mmrsod.imaging.duplicates import find_duplicates, fingerprint


def test_every_turn_of_an_image_is_found_among_many_others(tmp_path):
    random = np.random.default_rng(0)
    images = list(random.integers(0, 255, (600, 12, 12, 3), np.uint8))
    for index in range(7):  # the last images are the seven other turns of the first seven
        original = images[index] if index < 3 else images[index][::-1]
        images[-1 - index] = np.rot90(original, index + 1).copy()
    images[300] = np.rot90(images[599]).copy()
    fingerprints = []
    for index, pixels in enumerate(images):
        Image.fromarray(pixels).save(path := tmp_path / f"{index}.bmp")
        fingerprints.append(fingerprint(path, None, pixels))
    expected = [[0, 300, 599], *([index, 599 - index] for index in range(1, 7))]
    assert [group.members for group in find_duplicates(fingerprints)] == expected
    assert find_duplicates([]) == []
