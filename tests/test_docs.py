"""Checks the links and the command lines in the README and the manual, without importing torch."""

import re
import shlex
from urllib.parse import unquote

import pytest
from support import REPO

from mmrsod.cli.main import COMMANDS, main

PAGES = [
    REPO / "README.md",
    REPO / "CHANGELOG.md",
    *sorted(REPO.glob("docs/*.md")),
    *sorted(REPO.glob("configs/*/README.md")),
]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))


def prose(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """Return the anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_lines(page):
    """Return the arguments of each mmrsod command, also under torchrun or within a sentence."""
    lines = re.findall(r"`(mmrsod \w+ [^-`][^`]*)`", prose(page))  # not a bare name or flag
    for language, code in CODE_BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            lines += re.findall(r"^\$ (?:.* -m )?(mmrsod .*)", code.replace("\\\n", ""), re.M)
    return [shlex.split(line, comments=True)[1:] for line in lines]


@each_page
def test_relative_links_and_anchors_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_command_lines_parse(page, monkeypatch):
    for arguments in command_lines(page):
        monkeypatch.setattr(f"mmrsod.cli.{arguments[0]}.run", lambda args: 0)
        assert main(arguments) == 0, arguments  # argparse exits at an unknown flag


def test_every_command_has_an_example():
    shown = {arguments[0] for page in PAGES for arguments in command_lines(page)}
    assert shown == set(COMMANDS)


def test_the_index_links_to_every_page():
    index = (REPO / "docs/index.md").read_text("utf-8")
    pages = [page.name for page in REPO.glob("docs/*.md") if page.name != "index.md"]
    assert [name for name in pages if f"]({name})" not in index] == []
