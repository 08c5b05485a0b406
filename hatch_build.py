"""Builds the Go library into the wheel."""

import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GoLibraryBuildHook(BuildHookInterface[Any]):
    """Compiles pybind/. The library does not link against Python, so one wheel supports every Python 3."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Compile the library: beside the sources for an editable install, and otherwise in a temporary directory."""
        if platform.system() != "Linux":
            raise RuntimeError(f"gofilters runs on Linux only, not on {platform.system()}")
        if shutil.which("go") is None:
            raise RuntimeError("building gofilters needs Go 1.27 or later (https://go.dev/dl) and GCC 13 or later")
        self.temporary_directory = tempfile.TemporaryDirectory()
        output_directory = (
            Path(self.root, "python/gofilters") if version == "editable" else Path(self.temporary_directory.name)
        )
        library = output_directory / "libgofilters.so"
        linker_flags = "-ldflags=-s -w -funcalign=64"  # as in the Makefile, which gives the reason
        subprocess.run(
            ["go", "build", "-buildmode=c-shared", "-trimpath", linker_flags, "-o", library, "./pybind"],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "1"},
            check=True,
        )
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{platform.machine()}"
        if version != "editable":
            build_data["force_include"][str(library)] = "gofilters/libgofilters.so"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove the temporary directory."""
        self.temporary_directory.cleanup()
