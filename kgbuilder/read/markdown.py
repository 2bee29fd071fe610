"""Markdown: the text as it is shown, with the title, author and date of its front matter."""

import re
from functools import cache

import yaml
from markdown_it import MarkdownIt

from kgbuilder.read.html import body_text, drop_notes, parse_html
from kgbuilder.read.prose import Prose
from kgbuilder.read.wrapping import clean

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,20000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?|(?<=[.,;:])(?:\[\d{1,3}\])+(?![(\[:])")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|\n]{1,200})\]\](?!\()")


def read_markdown(markup: str) -> Prose:
    fields, body = _front_matter("\n".join(clean(markup).splitlines()).lstrip("\n"))
    body = _WIKI_LINK.sub(r"\1", _FOOTNOTE_MARK.sub("", body))
    page = parse_html(f"<body>{_renderer().render(body)}</body>")
    drop_notes(page)
    source = {key: fields.get(key) for key in ("title", "author", "url")}
    return Prose(body_text(page), source, fields.get("date"))


@cache
def _renderer() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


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
