"""Sphinx configuration. `make docs` builds the site in build/docs, without network access."""

import os
import re
from pathlib import Path

from sphinx.application import Sphinx

import gofilters

project = "gofilters"
release = gofilters.__version__

extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False

myst_heading_anchors = 3  # GitHub's anchors, so that one link works there and in the site

default_role = "py:obj"  # `name` in a docstring links to that function or class
autodoc_typehints = "none"  # the docstrings state the types
autodoc_preserve_defaults = True
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"

numpydoc_show_class_members = False
# Sections must be known and ordered, and the documented parameters must match the signature.
numpydoc_validation_checks = {"GL06", "GL07", "PR01", "PR02", "PR03"}
numpydoc_validation_exclude = {r"\.(DeviceArray|Hologram)$"}  # users do not call these constructors


def rebase_included_links(app: Sphinx, path: Path, _parent_docname: str, content: list[str]) -> None:
    """Make the relative links of the included file `path` relative to docs/."""
    docs = Path(app.srcdir)

    def rebase_link(match: re.Match[str]) -> str:
        return os.path.relpath((docs / path).parent / match[0], docs)

    content[0] = re.sub(r"(?<=\]\()(?!#|\w+:)[^)]+", rebase_link, content[0])


def redirect_results_link(_app: Sphinx, _docname: str, content: list[str]) -> None:
    """Link to the page that includes the benchmark results, since Sphinx cannot link to Markdown outside docs/."""
    content[0] = content[0].replace("](../benchmarks/results.md)", "](results.md)")


def setup(app: Sphinx) -> None:
    """Register the event handlers."""
    app.connect("include-read", rebase_included_links)
    app.connect("source-read", redirect_results_link)
