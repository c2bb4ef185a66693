"""URLs as inputs. Every request goes to a server on the loopback interface."""

import json
import logging
import os
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from rasterio.transform import Affine
from rasters import UTM, Redness, close_to, noise, predict, predict_all, save, ship
from support import REPO, mmrsod

from mmrsod import Predictor, UserError
from mmrsod.imaging import open_image, read_image
from mmrsod.imaging.urls import Url

pytestmark = pytest.mark.usefixtures("in_tmp_path")
GRAPH = REPO / "tests/stored/rdnet_format1.onnx"
SIGNATURE = "?X-Amz-Credential=SECRET1&sig=SECRET2/SECRET3%3D"
COG = dict(driver="COG", blocksize=128, compress="deflate", overviews="none")


class RednessPredictor(Predictor):
    def load_backend(self):
        return Redness()


class Server:
    def __init__(self, folder, port):
        self.folder, self.host = folder, f"127.0.0.1:{port}"

    def put(self, values, name="scene.tif", **options):
        save(values, self.folder / name, **(options or COG))
        return f"http://{self.host}/{name}"

    def fail(self, kind, offset):
        (self.folder / "fault").write_text(f"{kind} {offset}")

    def take_requests(self):
        log = self.folder / "requests"
        requests = [json.loads(line) for line in log.read_text().splitlines()]
        log.write_text("")
        return requests


@pytest.fixture(scope="module")
def running_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    command = sys.executable, REPO / "tests/range_server.py", folder
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Server(folder, int(process.stdout.readline()))
        finally:
            process.kill()


@pytest.fixture
def server(running_server, monkeypatch):
    """The server, in an environment that leads to no proxy, real credentials or other host."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in dict(
        no_proxy="127.0.0.1",
        AWS_S3_ENDPOINT=running_server.host,
        AWS_HTTPS="NO",
        AWS_VIRTUAL_HOSTING="FALSE",
        AWS_NO_SIGN_REQUEST="YES",  # so GDAL looks for no credentials, such as instance metadata
        AWS_EC2_METADATA_DISABLED="true",
        CPL_AWS_EC2_API_ROOT_URL=f"http://{running_server.host}/metadata",
        AWS_CONFIG_FILE=os.devnull,
        CPL_AWS_CREDENTIALS_FILE=os.devnull,
        GDAL_HTTP_MAX_RETRY="0",
    ).items():
        monkeypatch.setenv(name, value)
    (running_server.folder / "fault").unlink(missing_ok=True)
    (running_server.folder / "requests").write_text("")
    return running_server


def test_a_url_gives_the_map_of_its_file(server):
    url = server.put(values := noise(3, 200, 300), "a scene.tif")
    assert RednessPredictor(tile=64)(url) == close_to(values[0])
    assert predict(url.replace(" ", "%20")) == close_to(values[0])
    with rasterio.open("out/a scene.tif") as file:
        assert (file.crs, file.transform) == (UTM["crs"], UTM["transform"])


@pytest.mark.parametrize("is_signed", [False, True])
def test_an_s3_url_is_read_from_the_endpoint(server, monkeypatch, is_signed):
    server.put(values := noise(3, 200, 300), "bucket/day 1/a.tif")
    if is_signed:
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUPKEY")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
        monkeypatch.delenv("AWS_NO_SIGN_REQUEST")
    assert predict("s3://bucket/day 1/a.tif") == close_to(values[0])
    for request in server.take_requests():
        assert request["path"] == "/bucket/day%201/a.tif"
        assert ("MADEUPKEY" in str(request["login"])) == is_signed
    assert "s3://bucket/gone.tif cannot be read" in predict("s3://bucket/gone.tif")


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_an_area_fetches_a_small_part_of_a_large_scene(server, dtype):
    values = noise(1, 3072, 4096)
    scaled = values.astype(dtype) * (1 if dtype == "uint8" else 257)  # which needs a sample
    url = server.put(scaled, **COG | dict(blocksize=256, level=1))
    area = geopandas.GeoSeries([shapely.box(500_600, 4_999_200, 500_800, 4_999_400)], crs=32633)
    predictor = RednessPredictor(tile=64)
    (path,) = predictor.write(url, "out", area=area, overlay=True, report=True, threshold=0.99)
    served = sum(request["size"] for request in server.take_requests())
    assert served < 0.4 * (server.folder / "scene.tif").stat().st_size
    with rasterio.open(path) as file:
        result = file.read(1, masked=True)
    assert result.count() == 100 * 100
    assert result[300:400, 300:400].data / 254 == close_to(values[0, 300:400, 300:400])


def test_a_scene_with_data_between_the_sampled_blocks_gets_the_files_brightness(server):
    values = np.zeros((1, 1500, 1500), np.uint16)
    values[0, 220:300, 220:300] = np.random.default_rng(0).integers(3000, 9000, (80, 80))
    url = server.put(values, nodata=0, **COG)
    assert np.array_equal(read_image(Url(url)), read_image(server.folder / "scene.tif"))


@pytest.mark.parametrize("kind", ["cut", "drop", "403"])
@pytest.mark.parametrize("name", ["scene.tif", "scene.png", "scene.jpg"])
def test_a_failed_transfer_is_an_error_and_leaves_no_map(server, kind, name):
    url = server.put(noise(3, 300, 400), name, **(COG if "tif" in name else dict(place={})))
    size = (server.folder / name).stat().st_size
    for offset in 100, 400, size // 2, size - 100:
        server.fail(kind, offset)
        assert f"{url} cannot be read" in predict(url)
        assert not list(Path("out").glob("scene.*"))
    (server.folder / "fault").unlink()
    assert predict_all([url]).popitem()[1].map  # the failure is not remembered


@pytest.mark.parametrize("part", ["georeference", "mask"])
def test_a_header_that_arrives_in_part_is_an_error(server, caplog, part):
    caplog.set_level(logging.ERROR, "rasterio")
    url, path = server.put(noise(3, 300, 400), tiled=True), server.folder / "scene.tif"
    size = path.stat().st_size
    with rasterio.open(path, "r+") as file:  # an edit goes to the end of the file
        if part == "mask":
            file.write_mask(noise(300, 400) > 99)
        else:
            file.update_tags(padding="x" * 40_000)
    server.fail("drop", size + 500 if part == "mask" else path.stat().st_size - 20)
    with pytest.raises(UserError, match="incomplete"), open_image(Url(url)):
        pass


def test_secrets_reach_the_server_and_nothing_else(server, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    url = server.put(noise(3, 200, 300)).replace("//", "//SECRET4:SECRET5@") + SIGNATURE
    missing = url.replace("scene", "gone")
    flags = "--model", GRAPH, "--out", "out", "--overlay", "--report", "--polygon-format", "labelme"
    assert mmrsod("predict", url, missing, *flags) == 1
    assert all(SIGNATURE in each["path"] and each["login"] for each in server.take_requests())
    assert mmrsod("predict", url, "--model", GRAPH, "--out", "out", "--try-tiles") == 0
    assert mmrsod("predict", url, *flags, "--area", url) == 1
    text = "".join(capfd.readouterr())
    assert f"http://{server.host}/gone.tif cannot be read (HTTP response code: 404)" in text

    server.fail("cut", 30_000)
    for source in url, Path(url), "s3://SECRET6:SECRET7/SECRET8@bucket/a.tif":
        with pytest.raises(UserError) as raised:
            RednessPredictor()(source)
        text += "".join(traceback.format_exception(raised.value, limit=0))
    assert "SECRET" not in text + caplog.text
    assert Path("out/scene.tif").exists()
    for file in Path("out").rglob("*"):
        assert "SECRET" not in str(file)
        assert file.is_dir() or b"SECRET" not in file.read_bytes()


def test_a_new_signature_is_the_same_input_but_new_pixels_or_another_query_are_not(server):
    def is_skipped(url):
        (result,) = predict_all([url], skip_existing=True).values()
        assert result.map == Path("out/scene.tif")
        return result.skipped

    url = server.put(values := noise(3, 200, 300))
    assert not is_skipped(url + "?sig=1")
    assert is_skipped(url + "?sig=2")
    values[:, :50, :50] = 0
    server.put(values)
    assert not is_skipped(url + "?sig=3")
    Path("out").rename("first")
    assert len({result.map for result in predict_all([url + "?id=1", url + "?id=2"]).values()}) == 2


def test_an_object_across_two_urls_counts_once(server):
    values = ship()[0]
    beside = UTM | dict(transform=UTM["transform"] * Affine.translation(64, 0))
    urls = (
        server.put(values[..., :64], "a.tif"),
        server.put(values[..., 64:], "b.tif", place=beside),
    )
    RednessPredictor().write(urls, "out", polygons="gpkg")
    assert geopandas.read_file("out/all_objects.gpkg").area.tolist() == [4 * ship()[1].sum()]


def test_a_record_reaches_no_server(server):
    url = server.put(values := ship()[0])
    RednessPredictor().write(url, "out")
    server.take_requests()
    assert mmrsod("objects", "out", "--report") == 0
    RednessPredictor().write(save(values, "local.tif"), "out", report=True)
    assert not server.take_requests()


@pytest.mark.parametrize("url_is_in_main_thread", [False, True])
def test_local_files_stay_offline_while_a_url_is_open(server, url_is_in_main_thread):
    url = server.put(values := noise(3, 300, 400))
    Path("wms.xml").write_text(
        f'<GDAL_WMS><Service name="WMS"><ServerUrl>http://{server.host}/wms?</ServerUrl>'
        "<Layers>a</Layers></Service><DataWindow><SizeX>64</SizeX><SizeY>64</SizeY></DataWindow>"
        "</GDAL_WMS>"
    )
    Path("a.vrt").write_text(
        '<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Byte" band="1">'
        f"<SimpleSource><SourceFilename>/vsicurl/{url}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )

    def read_local_files():
        for name in "wms.xml", "a.vrt":
            with pytest.raises(UserError, match="only local files"):
                read_image(name)

    def read_url():
        with open_image(Url(url)) as image, open_image(save(values)), ThreadPoolExecutor() as pool:
            server.take_requests()
            read_local_files()
            pool.submit(read_local_files).result()
            assert not server.take_requests()
            assert np.array_equal(image.read().rgb, values.transpose(1, 2, 0))

    with ThreadPoolExecutor() as pool:
        read_url() if url_is_in_main_thread else pool.submit(read_url).result()


def test_a_vrt_on_a_server_is_not_followed_to_a_local_file(server):
    (server.folder / "a.vrt").write_text(
        '<VRTDataset rasterXSize="9" rasterYSize="9"><VRTRasterBand dataType="Byte" band="1">'
        f"<SimpleSource><SourceFilename>{Path(save(noise(1, 9, 9))).absolute()}</SourceFilename>"
        "</SimpleSource></VRTRasterBand></VRTDataset>"
    )
    assert "cannot be read" in predict(f"http://{server.host}/a.vrt")
