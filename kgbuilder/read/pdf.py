"""PDF: the text layer, with paragraphs joined across lines and pages."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import accumulate

import pypdfium2

from kgbuilder.read.items import MAX_TEXT_CHARACTERS, Unreadable
from kgbuilder.read.prose import Prose
from kgbuilder.read.wrapping import clean, join_lines

MAX_PAGES = 20_000

# PDFium puts U+FFFE for a hyphen at the end of a line, and joins the two lines.
_BROKEN_WORD = re.compile(r"\b(\w+)\ufffe(?=(\w*))")
_COMPOUND = re.compile(r"\b(\w+)-(?=(\w+))")
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(?:page |第|[-–—] ?)?#(?: of #| ?/ ?#| ?页| ?[-–—])?", re.IGNORECASE)


def read_pdf(data: bytes) -> Prose:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Unreadable("the PDF needs a password" if locked else "it is damaged, or not a PDF") from None
    with closing(pdf):
        texts = _page_texts(pdf)
        source = {key.lower(): pdf.get_metadata_value(key) for key in ("Title", "Author")}
    compounds = {pair for text in texts for pair in _COMPOUND.findall(text.lower())}
    pages = _without_margins([_lines(text, compounds) for text in texts])
    text, line_starts = join_lines([line for page in pages for line in page])
    if not text:
        raise Unreadable("the PDF has no text, only pictures of it, as a scan has: run OCR on it first")
    line_starts.append(len(text))
    first_lines = [0, *accumulate(map(len, pages))][:-1]
    return Prose(text, source, page_starts=tuple(line_starts[line] for line in first_lines))


def _page_texts(pdf: pypdfium2.PdfDocument) -> list[str]:
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"the PDF is over the limit of {MAX_PAGES:,} pages: split it")
    texts = []
    length = 0
    for page in pdf:
        with closing(page), closing(page.get_textpage()) as layer:
            texts.append(layer.get_text_range())
        length += len(texts[-1])
        if length > MAX_TEXT_CHARACTERS:
            raise Unreadable(f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters: split it")
    return texts


def _lines(text: str, compounds: set[tuple[str, str]]) -> list[str]:
    def mend(broken: re.Match[str]) -> str:
        before, after = broken.groups()
        is_compound = not after[:1].islower() or (before.lower(), after.lower()) in compounds
        # The line break comes back, so that the line's length still tells whether it is full.
        return f"{before}-\n" if is_compound else f"{before}\ufffe"

    text = re.sub(r"\ufffe(\S*) ?", r"\1\n", _BROKEN_WORD.sub(mend, text))
    return [line for written in clean(text).splitlines() if (line := written.strip())]


def _without_margins(pages: Sequence[list[str]]) -> list[list[str]]:
    """Drops page numbers, and the running heads and feet that would cut a sentence in two."""
    edges = [{*page[:2], *page[-2:]} for page in pages]
    pages_with = Counter(shape for edge in edges for shape in {_shape(line) for line in edge})
    often = max(3, len(pages) // 4)

    def is_margin(line: str, page_number: int) -> bool:
        if _PAGE_NUMBER.fullmatch(_NUMBER.sub("#", line)):
            return not line.isdigit() or len(line) < 4 or abs(int(line[:9]) - page_number) < 50
        return pages_with[_shape(line)] >= often and not line.endswith((".", "。"))

    def trimmed(page: list[str], page_number: int) -> list[str]:
        start, stop = 0, len(page)
        while start < min(2, stop) and is_margin(page[start], page_number):
            start += 1
        while stop > max(start, len(page) - 2) and is_margin(page[stop - 1], page_number):
            stop -= 1
        return page[start:stop] if start < stop or len(page) < 2 else page

    return [trimmed(page, number) for number, page in enumerate(pages, 1)]


def _shape(line: str) -> str:
    """The line without what may be a page number. Years stay, since they tell real lines apart."""
    return re.sub(r"\b\d{1,3}\b", "#", line)
