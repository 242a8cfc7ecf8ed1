"""The settings of `make docs`. The source folder is the checkout, so links can leave docs/."""

import re
import sys
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.ext.napoleon import GoogleDocstring

sys.path.insert(0, str(Path(__file__).parent))

from reference import command_reference, python_reference

import sevens_env as se

project = "sevens-env"
release = se.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "agents/README.md", "docs/**"]
exclude_patterns = [".*", "build", "runs"]

html_theme = "furo"
html_title = f"sevens-env {release}"
html_show_copyright = False
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 3
smartquotes = False  # it would turn the two hyphens of an option into a dash

default_role = "py:obj"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"

# Python has spelled NumPy's aliases and pydantic's checks out by the time that autodoc sees them.
SHORT_TYPES = {
    r"ndarray\[tuple\[Any, \.\.\.\], dtype\[Any\]\]": "ndarray",
    r"_Buffer .*?_NestedSequence\[complex[^]]*\]": "ArrayLike",
    r"Annotated\[|(, \w+\(([^()]|\([^()]*\))*\))+\]": "",
}


def sidebar(index: str) -> str:
    """A toctree for each section of the index, of the pages that begin its rows."""
    trees = []
    for section in index.split("\n## ")[1:]:
        pages = re.findall(r"^(?:\||-) \[(.*?)\]\((.*?)\.md\)", section, re.MULTILINE)
        entries = "".join(f"{title} <{page}>\n" for title, page in pages)
        trees.append(
            f"\n```{{toctree}}\n:hidden:\n:caption: {section.splitlines()[0]}\n{entries}```\n"
        )
    return "".join(trees)


def complete_page(app, page, source):
    """Add what only the site has, so that the files stay plain Markdown."""
    if page == root_doc:
        source[0] += sidebar(source[0])
    elif page == "docs/api":
        source[0] += python_reference()
    elif page == "docs/commands":
        source[0] += command_reference()


def link_names(app, tree):
    """Make each `se.name` of the prose a link to its entry in the reference."""
    for code in list(tree.findall(nodes.literal)):
        name = re.match(r"@?se\.([\w.]*\w)", code.astext())
        if name and not isinstance(code.parent, nodes.reference | addnodes.pending_xref):
            link = addnodes.pending_xref(
                refdomain="py", reftype="obj", reftarget=f"sevens_env.{name[1]}", refwarn=True
            )
            code.parent.replace(code, link)
            link += code


def link_docstrings(app, env, link, text):
    """A docstring may name a public name or a result type from another module."""
    python = env.domains.python_domain
    for name in python.objects:
        owner = name.removesuffix(f".{link['reftarget']}")
        if owner == "sevens_env" or (owner != name and link["reftarget"][0].isupper()):
            return python.resolve_xref(env, link["refdoc"], app.builder, "obj", name, link, text)
    return None


def shorten_types(app, tree):
    typed = addnodes.desc_parameter | addnodes.desc_returns | addnodes.desc_annotation
    for node in list(tree.findall(lambda node: isinstance(node, typed))):
        text = written = "".join(child.astext() for child in node)
        for long, short in SHORT_TYPES.items():
            text = re.sub(long, short, text)
        if text != written:
            node[:] = [nodes.Text(text)]


def read_docstring(app, kind, name, thing, options, lines):
    """Napoleon as an extension would take a field's words before a colon for its type."""
    if kind in ("function", "class", "method"):
        lines[:] = GoogleDocstring(lines).lines()
    elif lines and lines[0].startswith("Alias for field number"):
        lines.clear()


def read_signature(app, kind, name, thing, options, signature, returns):
    """A dataclass shows a default from a factory in a form that is not Python."""
    return signature and signature.replace("<factory>", "..."), returns


def setup(app):
    app.connect("autodoc-process-docstring", read_docstring)
    app.connect("autodoc-process-signature", read_signature)
    app.connect("missing-reference", link_docstrings)
    app.connect("doctree-read", shorten_types)
    app.connect("source-read", complete_page)
    app.connect("doctree-read", link_names)
