"""Sphinx's settings for `make docs`. The source folder is the project's root."""

from echoshift import __version__

project, author, release = "echoshift", "The echoshift developers", __version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinxcontrib.mermaid"]
root_doc = "docs/index"
include_patterns = [
    "*.md",
    "docs",
    "docs/**",
    "config",
    "config/*.md",
    "resources",
    "resources/*.md",
]
html_theme, html_show_copyright = "furo", False

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["mermaid"]
myst_heading_anchors = 3

autodoc_member_order, autodoc_typehints = "bysource", "none"
default_role = "code"
numpydoc_show_class_members = False
# A missing or misnamed parameter, return value or example fails the build.
numpydoc_validation_checks = {
    "GL06",
    "GL07",
    "GL08",
    "PR01",
    "PR02",
    "PR03",
    "RT01",
    "YD01",
    "EX01",
}
numpydoc_validation_exclude = {r"\.horizon_$", r"\.size$"}
