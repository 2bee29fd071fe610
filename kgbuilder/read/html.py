"""HTML: the article, without menus and footnote marks."""

import re
import warnings
from itertools import pairwise
from typing import Any

from lxml import etree, html

from kgbuilder.read.items import Unreadable
from kgbuilder.read.prose import Prose
from kgbuilder.read.wrapping import clean, glue, join_lines

Element = Any  # lxml has no types of its own

_CELLS = frozenset({"td", "th", "cell"})
# The last five are trafilatura's names.
_BLOCKS = frozenset(
    """address article aside blockquote body caption dd details div dl dt figcaption figure footer h1 h2 h3 h4
    h5 h6 header hr li main ol p pre section summary table tr ul head item list quote row""".split()  # noqa: SIM905
)
_NO_TEXT = frozenset("script style template noscript svg iframe button select textarea rt rp nav".split())  # noqa: SIM905
# Classes, roles and EPUB types of footnotes, their marks, and hidden helpers.
_NOTES = frozenset(
    """reference references reflist mw-references-wrap footnote-ref footnote-reference footnotes noteref
    doc-noteref doc-backlink pagebreak doc-pagebreak noprint mw-editsection headerlink sr-only
    visually-hidden sup--normal""".split()  # noqa: SIM905
)
_FURNITURE = frozenset(
    """footer aside menu nav navbar navigation navbox breadcrumb breadcrumbs sidebar site-header site-footer
    banner contentinfo complementary cookie-banner toc hatnote catlinks""".split()  # noqa: SIM905
)
_NOTE_MARK = re.compile(r"\[\s*[\w ,–-]{1,20}\]")
_LINKED_NOTE_MARK = re.compile(r"\(?(?:\d{1,3}|[a-z*†‡])\)?")
_HIDDEN = re.compile(r"display\s*:\s*none")
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"(\d{4}-\d\d-\d\d)')
_MODIFIED = re.compile(r'"dateModified"\s*:\s*"(\d{4})')
_FEW_LINKS = 10
_CELL_EDGE, _BREAK = "\0", "\1"  # cleaned text has neither


def read_html(markup: str) -> Prose:
    page = parse_html(markup)
    source = {
        "title": _meta(page, "og:title") or " ".join((page.findtext(".//title") or "").split()),
        "author": _meta(page, "author"),
        "url": next(iter(page.xpath("//link[@rel='canonical']/@href")), None) or _meta(page, "og:url"),
    }
    date = _published(page)
    drop_notes(page)
    _drop_furniture(page)
    _flatten_fact_boxes(page)
    return Prose(_article(page), source, date)


def parse_html(markup: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    page = etree.fromstring(clean(markup).encode(), parser) if markup.strip() else None
    # The parser would drop all that follows without a word.
    if any("depth" in error.message for error in parser.error_log):
        raise Unreadable("its elements are nested over the limit of 2,048 levels")
    return html.Element("html") if page is None else page


def drop_notes(page: Element) -> None:
    for element in page.xpath("//body//*"):
        if (
            element.tag in _NO_TEXT
            or not _NOTES.isdisjoint(_names(element))
            or _HIDDEN.search(element.get("style", ""))
            or _is_note_mark(element)
        ):
            element.drop_tree()


def body_text(page: Element) -> str:
    """A line for each paragraph, heading, list item and table row."""
    return "\n".join(line for body in page.iter("body") for line in _lines(body))


def _lines(root: Element) -> list[str]:
    blocks: list[list[str]] = [[]]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        starts = event == "start"
        if element.tag in _CELLS:
            blocks[-1].append(_CELL_EDGE)
        elif element.tag in ("br", "lb"):
            blocks[-1].append(_BREAK if starts else "")
        elif element.tag in _BLOCKS and blocks[-1]:
            blocks.append([])
        text = element.text if starts else None if element is root else element.tail
        if text:
            blocks[-1].append(text)
    rows = ("".join(block).split(_CELL_EDGE) for block in blocks)
    return [line for cells in rows if (line := " | ".join(filter(None, map(_block_text, cells))))]


def _block_text(text: str) -> str:
    """Breaks that were put in by hand may part lines, or wrap a paragraph."""
    if _BREAK not in text:
        return _flow(text)
    return join_lines([_flow(part) for part in text.split(_BREAK)])[0].strip()


def _flow(text: str) -> str:
    lines = [line for written in text.splitlines() if (line := " ".join(written.split()))]
    return "".join([line + glue(line, following) for line, following in pairwise(lines)] + lines[-1:])


def _flatten_fact_boxes(page: Element) -> None:
    """A labelled row's values are often all links, which trafilatura would take for a menu."""
    for cell in page.xpath("//tr[th and count(td) = 1]/td[not(.//table)]"):
        parts = (part.strip(", ") for line in _lines(cell) for part in line.splitlines())
        text = ", ".join(filter(None, parts)).replace(", (", " (")
        label = " ".join(_lines(cell.getparent().find("th")))
        for element, words in ((cell, text), (cell.getparent().find("th"), label)):
            element.clear(keep_tail=True)
            element.text = words


def _names(element: Element) -> list[str]:
    return " ".join([element.get(name, "") for name in ("class", "role", "epub:type")]).lower().split()


def _is_note_mark(element: Element) -> bool:
    if element.tag not in ("sup", "a"):
        return False
    mark = element.text_content().strip()
    if element.tag == "a":
        raised = element.find("sup") is not None or mark.startswith("[")
        return (
            raised and "#" in element.get("href", "") and bool(_LINKED_NOTE_MARK.fullmatch(mark.strip("[]")))
        )
    linked = element.find(".//a") is not None
    return bool(_NOTE_MARK.fullmatch(mark) or (linked and _LINKED_NOTE_MARK.fullmatch(mark)))


def _drop_furniture(page: Element) -> None:
    half = len(page.text_content()) / 2
    for element in page.xpath("//body//*"):
        if element.tag in ("footer", "aside"):
            element.drop_tree()
        elif not _FURNITURE.isdisjoint([element.get("id", ""), *_names(element)]):
            # Layouts put such names on the wrapper of the whole article too.
            wraps_article = element.xpath("self::main|self::article|.//main|.//article|.//h1")
            if not wraps_article and len(element.text_content()) < half:
                element.drop_tree()


def _article(page: Element) -> str:
    """A page with hardly a link has no menus left, and a guess at its article could only lose text."""
    if page.xpath("count(//body//a[@href])") > _FEW_LINKS:
        with warnings.catch_warnings(action="ignore"):
            import trafilatura

        found: Any = trafilatura.bare_extraction(page, include_comments=False, fast=True)
        if found is not None:
            return body_text(found.body)
    return body_text(page)


def _meta(page: Element, name: str) -> str | None:
    found = page.xpath("//meta[@name=$name or @property=$name or @itemprop=$name]/@content", name=name)
    return str(found[0]).strip() if found else None


def _published(page: Element) -> str | None:
    """Only a date that the page states, and not that of a page rewritten in a later year, as a wiki's is."""
    data = " ".join(page.xpath("//script[@type='application/ld+json']/text()"))
    published, modified = _PUBLISHED.search(data), _MODIFIED.search(data)
    stated = _meta(page, "article:published_time") or _meta(page, "datePublished") or _meta(page, "date")
    if stated:
        return stated
    return published[1] if published and not (modified and modified[1] > published[1][:4]) else None
