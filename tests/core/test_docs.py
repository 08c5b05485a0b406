"""The examples in docstrings and in the manual."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import gofilters as gf

ROOT = Path(__file__).parents[2]


def run_doctests(text, name):
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    return runner.run(doctest.DocTestParser().get_doctest(text, {"gf": gf, "np": np}, name, name, 0))


PUBLIC_OBJECTS = {name: getattr(module, name) for module in (gf, gf.holography) for name in module.__all__}


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_docstring_examples(name):
    failed, attempted = run_doctests(PUBLIC_OBJECTS[name].__doc__, name)
    assert attempted or name == "to_device" or not inspect.isfunction(PUBLIC_OBJECTS[name])
    assert not failed


def test_api_reference_lists_every_public_name_once():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\.\. auto(?:function|class):: (\S+)$", page, re.MULTILINE)
    expected = {f"{module.__name__}.{name}" for module in (gf, gf.holography) for name in module.__all__}
    assert sorted(listed) == sorted(expected - {"gofilters.holography"})


PAGES = {page.name: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# Each library's section is a separate test, so that a missing library skips only its own.
PAGES |= {f"from {section.split()[0]}": section for section in PAGES.pop("coming-from.md").split("\n## ")[1:]}


@pytest.mark.parametrize("name", PAGES)
def test_manual_examples(name):
    for optional in re.findall(r">>> import (SimpleITK|dask|zarr)", PAGES[name]):
        pytest.importorskip(optional)
    assert not run_doctests(PAGES[name].replace("```", ""), name).failed
