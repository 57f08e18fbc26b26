"""How Sphinx builds the manual as a site: `make docs`."""

project = html_title = "artmap_rs"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False
templates_path = exclude_patterns = ["templates"]
default_role = "literal"
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_ivar = True
# Otherwise an attribute loses its final underscore.
strip_signature_backslash = True
# Docstrings that come from scikit-learn refer to its own guide.
suppress_warnings = ["ref.ref"]

SECTIONS = {
    "Guides": "tables large-tables prices rare-class rules clusters streams monitoring dask rust "
    "comparing",
    "Manual": "choosing columns explaining behaviour stream-details saving from-artlib reference",
    "Results": "accuracy stream-results novelty-results cluster-results speed papers",
    "Background": "algorithms cluster-algorithms architecture",
}


def add_navigation(app, page, source):
    """It is kept out of the page, which has to read well as plain Markdown too."""
    for caption, pages in SECTIONS.items() if page == "index" else ():
        lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages.split(), "```", ""]
        source[0] += "\n".join(lines)


def setup(app):
    app.connect("source-read", add_navigation)
