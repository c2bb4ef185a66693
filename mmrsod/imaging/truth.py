"""A test image's mask, and the pixels on which it is scored."""

from collections.abc import Sequence

from mmrsod.imaging.images import Pixels, load_image
from mmrsod.imaging.masks import Mask, load_mask
from mmrsod.utils.errors import UserError


def load_pair(image: str, mask: str, bands: Sequence[int] | None) -> tuple[Pixels, Mask]:
    """Return an image and its mask on the same grid. The mask is valid only where the image is."""
    pixels, (foreground, valid) = load_image(image, bands), load_mask(mask, image)
    if valid.shape != pixels.valid.shape:
        raise UserError(f"{mask} and {image} differ in size. Make them equal.")
    valid = valid & pixels.valid
    return pixels, Mask(foreground & valid, valid)
