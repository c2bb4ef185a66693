"""The table of label formats."""

from pathlib import Path

import pytest
from PIL import Image

from mmrsod.labels import find_images, read_labels
from mmrsod.utils.errors import UserError

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def test_dota():
    Image.new("RGB", (60, 40)).save("a.png")
    Path("dota").mkdir()
    Path("dota/a.txt").write_text("20 10 30 20 20 30 10 20 ship 0\n40 0 50 0 50 5 40 5 car 0\n")
    for path in "dota", "dota/a.txt":
        labels = read_labels(path, find_images("a.png"), ["ship"])
        assert [outline.area for outline in labels.images[0].objects] == [200]
        assert labels.counts == (1, {}, {"car": 1}, {})


def test_a_coco_file_in_a_folder_of_labels_is_refused_with_its_name():
    Image.new("RGB", (60, 40)).save("a.png")
    Path("labels").mkdir()
    Path("labels/a.json").write_text('{"images": [], "annotations": []}')
    with pytest.raises(UserError, match=r"a\.json is a COCO file"):
        read_labels("labels", find_images("a.png"))
