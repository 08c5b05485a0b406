"""The notebooks in examples/ execute without errors."""

import json
import os
from pathlib import Path

import pytest

import gofilters as gf

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("examples/*.ipynb"))
parametrize_notebooks = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@parametrize_notebooks
def test_notebook_has_no_stored_outputs(path):
    cells = json.loads(path.read_bytes())["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


@parametrize_notebooks
def test_notebook_executes(path, tmp_path, monkeypatch):
    nbclient, nbformat, *_ = map(pytest.importorskip, ["nbclient", "nbformat", "ipykernel", "matplotlib"])
    # The kernel starts in another directory, and must find the same package and draw into the notebook.
    monkeypatch.setenv("PYTHONPATH", str(Path(gf.__file__).resolve().parent.parent), prepend=os.pathsep)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbclient.execute(nbformat.read(path, as_version=4), cwd=tmp_path, timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert ": False" not in "".join(output.get("text", "") for output in outputs)  # every printed comparison holds
