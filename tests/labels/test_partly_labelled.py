"""Which images are suspected of being labelled only in part."""

import json

import pytest
from PIL import Image
from support import mmrsod


@pytest.mark.parametrize("side, status", [(300, 0), (900, 1)])
def test_objects_in_one_corner_need_an_area_only_in_a_large_image(tmp_path, capfd, side, status):
    Image.new("RGB", (side, side), (30, 60, 80)).save(tmp_path / "a.png")
    shapes = [dict(label="ship", points=[[x, 9], [x + 20, 9], [x, 40]]) for x in (10, 40, 70)]
    labels = dict(shapes=shapes, imageHeight=side, imageWidth=side)
    (tmp_path / "a.json").write_text(json.dumps(labels))
    assert mmrsod("check", "--images", tmp_path, "--labels", tmp_path) == status
    assert ("--area" in capfd.readouterr().err) == bool(status)
