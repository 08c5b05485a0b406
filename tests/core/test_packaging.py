"""A wheel that is built from the source distribution works outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import run_python


@pytest.mark.skipif(shutil.which("go") is None, reason="building needs Go")
def test_wheel(tmp_path):
    root = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, root], check=True)
    (wheel,) = tmp_path.glob("gofilters-*-py3-none-*linux*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    program = "import gofilters as gf; print(gf.__file__, gf.laplace([0, 1, 4, 9]))"
    stdout = run_python(program, PYTHONPATH=str(tmp_path / "site"))
    assert stdout == f"{tmp_path}/site/gofilters/__init__.py [ 1.  2.  2. -5.]\n"
