"""The manual's code runs and prints what it says, and the stubs match the extension."""

import doctest
import importlib
import pkgutil
import re
import runpy
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from matrix import ALL

import artmap_rs

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pages
def test_code_blocks(page, capsys):
    namespace, printed = {}, None
    for language, text in re.findall(
        r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    ):
        if language == "python":
            exec(compile(text, page.name, "exec"), namespace)
            printed = capsys.readouterr().out
        elif language == "text":
            assert printed == text
        else:
            # CI itself runs the shell commands, so they must be ones that it knows.
            assert language == "sh"
            for target in re.findall(r"^make (\w+)", text, re.MULTILINE):
                assert f"make {target}\n" in (ROOT / ".ci" / "run").read_text("utf-8")


@pages
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            plain = (re.sub(r"[^\w -]", "", heading) for heading in headings)
            assert anchor in [heading.lower().replace(" ", "-") for heading in plain]


def test_docstring_examples():
    names = [module.name for module in pkgutil.walk_packages(artmap_rs.__path__, "artmap_rs.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["artmap_rs", *names]]
    assert not any(result.failed for result in results)
    assert sum(result.attempted for result in results) > 2 * len(ALL)


def test_the_readme_picture_can_be_drawn(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["shapes.py", "shapes.png"])
    runpy.run_path(str(ROOT / "examples" / "shapes.py"))
    assert plt.imread("shapes.png").std() > 0


def test_the_stubs_match_the_extension():
    Path("mypy.ini").write_text("[mypy]\nfollow_imports = silent\nignore_missing_imports = True\n")
    command = [
        sys.executable,
        "-m",
        "mypy.stubtest",
        "--mypy-config-file",
        "mypy.ini",
        "artmap_rs._core",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_reference_lists_everything_public():
    listed = (ROOT / "docs" / "reference.rst").read_text("utf-8").split()
    assert set(artmap_rs.__all__) - set(listed) == {"datasets"}
