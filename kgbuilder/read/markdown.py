"""Markdown: the text as it is shown, with the title, author and date of its front matter."""

import re

import cmarkgfm
import yaml

from kgbuilder.read.html import body_text, drop_notes, parse_html
from kgbuilder.read.prose import Prose
from kgbuilder.read.wrapping import clean

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?|(?<=[.,;:])(?:\[\d{1,3}\])+(?![(\[:])")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|\n]{1,200})\]\](?!\()")
# "Unsafe" keeps the HTML within the Markdown, of which only the text is taken. One tilde marks a range.
_OPTIONS = cmarkgfm.Options.CMARK_OPT_UNSAFE | cmarkgfm.Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE


def read_markdown(markup: str) -> Prose:
    fields, body = _front_matter("\n".join(clean(markup).splitlines()).lstrip("\n"))
    body = _WIKI_LINK.sub(r"\1", _FOOTNOTE_MARK.sub("", body))
    shown = cmarkgfm.markdown_to_html_with_extensions(body, _OPTIONS, ["table", "strikethrough"])
    page = parse_html(f"<body>{shown}</body>")
    drop_notes(page)
    source = {key: fields.get(key) for key in ("title", "author", "url")}
    return Prose(body_text(page), source, fields.get("date"))


def _front_matter(markup: str) -> tuple[dict[str, str], str]:
    block = _FRONT_MATTER.match(markup)
    try:
        fields = block and yaml.load(block[1], yaml.BaseLoader)  # builds text, lists and dicts only
    except yaml.YAMLError:
        fields = None
    if not block or not isinstance(fields, dict):
        return {}, markup  # prose between two rules
    return {key.lower(): value for key, value in fields.items() if isinstance(value, str)}, markup[
        block.end() :
    ]
