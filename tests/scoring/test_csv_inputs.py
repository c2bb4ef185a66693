"""Rows and groups from users' CSV files, and the literature's rows."""

import pytest
from support import REPO

from mmrsod import UserError, config_path
from mmrsod.scoring.groups import group_by_attribute, read_groups
from mmrsod.scoring.literature import literature_rows, published_metrics
from mmrsod.scoring.published_rows import read_rows

BOTH = ["EORSSD", "ORSSD"]
VALUES = {("params", ""): 4.086, ("S", "EORSSD"): 0.9289, ("F_max", "ORSSD"): 0.91}


@pytest.fixture
def sheet(tmp_path):
    def write(content):
        path = tmp_path / "sheet.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "method,params,EORSSD_S,ORSSD_F_max\nMüller,4.086,0.9289,0.91",
        "\ufeffsep=;\r\nRivals;;;\r\n\r\nModel;Params (M);EORSSD S ↑;maxF (ORSSD)\r\n"
        "Mu\u0308ller ;4,086;0,9289;0,91\r\n;;;\r\nAverage;4,086;0,9289;0,91\r\nSource: papers;;;",
        "Year\tMethod\tparams\teorssd sm\torssd fmax\torssd mae\n"
        "2024\tMüller\t4.086M\t92.89%\t.91\t-",
        "Method,Params,EORSSD,,ORSSD,ORSI-4199\n,,S,MAE,F max,S\nMüller,4.086,.9289,,.91,.5",
        ",,EORSSD,ORSSD\nMethod,Params,S,F max\nCNN-based,,,\nMüller,4.086,.9289,.91",
        "method,dataset,params,S,F_max\nMüller,EORSSD,4.086,.9289,\nMüller,orssd,4.086,n/a,.91\n"
        "Müller,RSISOD,4.086,.1,.2",
        "method,size,params,EORSSD_S,ORSSD_F_max\n,px,M,S,-\nMüller,352,4.086,0.9289,0.91",
        "method,params,EORSSD S (%),ORSSD F max (%),ORSSD MAE (%)\nMüller,4.086,92.89,91%,",
    ],
)
def test_rows_as_spreadsheets_save_them(sheet, text):
    (row,), warnings = read_rows(sheet(text), BOTH)
    assert (row.name, row.setting) == ("Müller", ("matlab", None))
    assert row.values == pytest.approx(VALUES)
    assert "assuming the matlab protocol for Müller" in warnings[-1]


@pytest.mark.parametrize("gmac", ["1,480.9", "1.480,9", "1\u202f480,9"])
def test_units_in_headings_and_grouped_digits(sheet, gmac):
    (row,), _ = read_rows(sheet(f"method;GMAC;MAE (%);protocol\nA;{gmac};0.83;MATLAB."), ["D"])
    assert row.values == pytest.approx({("GMAC", ""): 1480.9, ("MAE", "D"): 0.0083})


@pytest.mark.parametrize(
    ("heading", "column"),
    [
        ("Sm", ("S", "EORSSD")),
        ("S\N{GREEK SMALL LETTER ALPHA} ↑", ("S", "EORSSD")),
        ("maxF", ("F_max", "EORSSD")),
        ("EORSSD Fβ adp", ("F_adp", "EORSSD")),
        ("meanE (eorssd)", ("E_mean", "EORSSD")),
        ("Params (M)", ("params", "")),
        ("GFLOPs", ("GMAC", "")),
        ("FPS", ("speed", "")),
        ("Images/s", ("speed", "")),
    ],
)
def test_usual_spellings_of_headings(sheet, heading, column):
    (row,), _ = read_rows(sheet(f"Method,MAE,{heading}\nA,.1,.5"), ["EORSSD"])
    assert row.values == {("MAE", "EORSSD"): 0.1, column: 0.5}


def test_a_heading_beside_its_columns_gives_no_other_datasets_value(sheet):
    with pytest.raises(UserError, match="two columns for EORSSD S"):
        read_rows(sheet(",,EORSSD,,ORSSD\nMethod,S,MAE,S,MAE\nA,.1,.2,.3,.4"), ["EORSSD"])


def test_unused_columns_and_rows_are_named(sheet):
    text = "method,input,S,protocol,size,source\nA,256,.9,PySOD,384,Li 2024\nB,352,,,,"
    (row,), warnings = read_rows(sheet(text), ["mine"])
    assert row == ("A", {("S", "mine"): 0.9}, ("pysod", 384), "Li 2024", {})
    columns, rows = warnings
    assert columns.endswith("input.")
    assert rows.endswith("B.")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("method,S\nA,.9", "which dataset"),
        ("method,EORSSD_S\nA,92.89", "line 2: S cannot be 92.89"),
        ("method,EORSSD_S\n\nA,#DIV/0!", "line 3: '#DIV/0!'"),
        ("method,EORSSD_S\nA,0,9289", "more cells"),
        ('method,GMAC,EORSSD_S\nA,"1,234",.9', "1,234 may be thousands"),
        ("method;GMAC;EORSSD_S\nA;1.234;0,9", "1.234 may be thousands"),
        ("method,params,EORSSD_S\nA,4086000,.9", "in millions"),
        ("method,EORSSD_S\nA,.9\nA,.8", "line 3: A has a second S"),
        ("method,EORSSD_S\n,.9", "no method"),
        ("method,dataset,S\nA,EORSSD,.9\nB,,.8", "no dataset"),
        ("method,EORSSD_S,EORSSD Sm\nA,.9,.8", "two columns for EORSSD S"),
        ("method,EORSSD_S,protocol\nA,.9,octave", "no protocol 'octave'"),
        ("method,RSISOD_S\nA,.9", "no metric for EORSSD, ORSSD"),
        ("method,cite\nA,Li et al. 2024", "line 2: 'Li et al. 2024' is not a BibTeX key"),
        ("method,cite\nA,a}\\relax{b", "not a BibTeX key"),
        ("method,cite\nA,50%", "not a BibTeX key"),
        ("method,year\nA,2024\na,2025", "line 3: a has a second year"),
        ("A,.9", "column named method"),
        ("method,EORSSD_S\nMüller,.9".encode("cp1252"), "UTF-8"),
    ],
)
def test_ambiguous_or_wrong_rows_are_refused(sheet, content, message):
    with pytest.raises(UserError, match=message):
        read_rows(sheet(content), BOTH)


def test_details_as_spreadsheets_save_them(sheet):
    text = 'Model,Year,Backbone,Reference,BibTeX key\nA,2024.0,-,Li [3],"\\cite{li:24, a_b}"'
    (row,), warnings = read_rows(sheet(text), BOTH)
    assert row.details == dict(year="2024", citation="Li [3]", cite="li:24,a_b")
    assert not warnings


def test_the_literature_agrees_with_the_other_places_that_quote_it():
    rows = {row.name: row for row in literature_rows(["leaderboard", "DCPNet", "RDNet"], BOTH)}
    assert len(rows) == 36
    assert all(row.source for row in rows.values())
    for name, config in ("DCPNet", "dcpnet_pvt_r50"), ("RDNet", "rdnet_swin"):
        for dataset in BOTH:
            for metric, value in published_metrics(
                config_path(f"{config}_{dataset.lower()}")
            ).items():
                assert rows[name].values[metric, dataset] == value
    manual = (REPO / "docs/benchmarks.md").read_text("utf-8").splitlines()
    for dataset in BOTH:
        line = next(line for line in manual if line.startswith(f"| CorrNet, {dataset} | CorrNet"))
        values = [rows["CorrNet"].values[metric, dataset] for metric in ("S", "MAE", "F_max")]
        assert values == [float(cell) for cell in line.split("|")[3:6]]
    with pytest.raises(UserError, match="no published metric"):
        literature_rows(["LVNet"], ["ors4199"])


def test_groups_as_spreadsheets_save_them(sheet):
    stems = ["0004", "0005", "ship_1", "car_1", "a  (1) ", "0009"]
    text = (
        "File;Group;Dataset\n4;Planes;\n0005.JPG;planes.;D\nship\\1.png;Sea;\n4;Sea;\n"
        "a (1);Sea;\n0009;Sea;Other\n77;Sea;"
    )
    groups, unknown = read_groups(sheet(text), "D", stems)
    assert unknown == ["77"]
    assert groups == {
        "Planes": {"0004", "0005"},
        "Sea": {"ship_1", "0004", "a  (1) "},
        "(none)": {"car_1", "0009"},
    }
    with pytest.raises(UserError, match="4 may be 04, 004"):
        read_groups(sheet("image,group\n4,a"), "D", ["04", "004"])
    with pytest.raises(UserError, match="none of the images"):
        read_groups(sheet("image,group\nx,a"), "D", stems)


def test_attributes_come_from_stems_in_either_case():
    stems = ["airplane_bso_ (1)", "urban landmarks_BSO_ (68)", "cars_SA_9", "2186", "USA_1"]
    assert group_by_attribute(stems) == {
        "BSO": set(stems[:2]),
        "SA": {"cars_SA_9"},
        "(none)": {"2186", "USA_1"},
    }
    assert group_by_attribute(stems[2:]) == {}


def test_every_named_image_of_orsi_4199_has_one_attribute(real_data):
    stems = (real_data / "ORSI-4199-names/test.txt").read_text().splitlines()
    groups = group_by_attribute(stems)
    assert len(groups) >= 9
    assert sum(map(len, groups.values())) == 2199
    assert all(stem.isdigit() for stem in groups.get("(none)", ()))
