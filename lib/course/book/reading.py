"""The words that a reader finds in a part of a page."""

import html
import re

from docutils import nodes
from sphinx import addnodes

MARKUP = re.compile(r"<(script|style)\b.*?</\1>|<[^>]*>", re.S)
UNREAD = "unread"  # the class of raw HTML that a search must not quote, such as a quiz


def words(node: nodes.Node) -> str:
    """Its text on one line, with alt texts and HTML tables but without formulas."""
    return " ".join(_text(node).split())


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, addnodes.desc_parameterlist):  # whose punctuation is not text
        return f"({', '.join(map(words, node.children))})"
    if isinstance(node, nodes.raw):
        source = "" if UNREAD in node["classes"] else node.astext()
        return html.unescape(MARKUP.sub(" ", source))
    if isinstance(node, nodes.image):
        return f" {node.get('alt', '')} "
    if isinstance(node, nodes.math | nodes.math_block):
        return " … "
    if isinstance(node, nodes.comment):
        return ""
    text = "".join(map(_text, node.children))
    if isinstance(node, nodes.field_name):
        return f" {text}: "
    return text if isinstance(node, nodes.Inline) else f" {text} "
