"""DOCX and EPUB, which are zip archives of markup."""

import io
import posixpath
import zipfile
from collections.abc import Iterable
from urllib.parse import unquote

from lxml import etree

from kgbuilder.read.html import Element, body_text, drop_notes, parse_html
from kgbuilder.read.items import MAX_FILE_BYTES, MAX_TEXT_BYTES, Unreadable, too_large
from kgbuilder.read.prose import Prose
from kgbuilder.read.streams import decode
from kgbuilder.read.wrapping import clean

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SIGNS = {f"{_W}br": " ", f"{_W}cr": " ", f"{_W}tab": " ", f"{_W}noBreakHyphen": "-"}
# A text box is stored twice, and moved text at both of its places.
_COPIES = ("{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback", f"{_W}moveFrom")


def read_docx(data: bytes) -> Prose:
    import docx

    with _open(data, "DOCX") as archive:
        _check_markup(part for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
    document = docx.Document(io.BytesIO(data))
    body = document.element.body
    etree.strip_elements(body, *_COPIES)
    lines: list[str] = []
    last_row = None
    for paragraph in body.iter(f"{_W}p"):
        if not (line := _paragraph_text(paragraph)):
            continue
        cell = paragraph.getparent()
        row = cell.getparent() if cell.tag == f"{_W}tc" else None
        lines.append(f" | {line}" if row is not None and row is last_row else f"\n{line}")
        last_row = row
    # Where the file has no properties python-docx makes some up, with this title.
    title = document.core_properties.title
    source = {"title": None if title == "Word Document" else title, "author": document.core_properties.author}
    return Prose("".join(lines).strip(), source)


def _paragraph_text(paragraph: Element) -> str:
    """Unlike python-docx's own `text`, this has tracked insertions and content controls."""
    pieces = [
        _SIGNS.get(piece.tag) or piece.text or ""
        for piece in paragraph.iter(f"{_W}t", *_SIGNS)
        if next(piece.iterancestors(f"{_W}p")) is paragraph
    ]
    return " ".join(clean("".join(pieces)).split())


def read_epub(data: bytes) -> Prose:
    with _open(data, "EPUB") as archive:
        package_path = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = _xml(archive, package_path)
        folder = posixpath.dirname(package_path)
        paths = {
            item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href"))))
            for item in package.iterfind("{*}manifest/{*}item")
            if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
        }
        order = [entry.get("idref") for entry in package.iterfind("{*}spine/{*}itemref")]
        chapters = [_part(archive, paths[name]) for name in order if name in paths]
        _check_markup(chapters)
        if "META-INF/encryption.xml" in archive.namelist():
            locked = _xml(archive, "META-INF/encryption.xml").iterfind(".//{*}CipherReference")
            if any(unquote(reference.get("URI")) in paths.values() for reference in locked):
                raise Unreadable("the EPUB's text is encrypted (DRM)")
        texts = [_chapter_text(archive.read(chapter)) for chapter in chapters]
    source = {"title": package.findtext(".//{*}title"), "author": package.findtext(".//{*}creator")}
    return Prose("\n".join(filter(None, texts)), source)


def _chapter_text(data: bytes) -> str:
    page = parse_html(decode(data, None, may_declare=True))
    drop_notes(page)
    return body_text(page)


def _open(data: bytes, kind: str) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise Unreadable(f"it is damaged, locked by a password, or no {kind} file") from None
    # zipfile gives no more of a part than its stated size.
    if sum(part.file_size for part in archive.infolist()) > MAX_FILE_BYTES:
        raise too_large("what it unpacks to", MAX_FILE_BYTES)
    return archive


def _check_markup(parts: Iterable[zipfile.ZipInfo]) -> None:
    if sum(part.file_size for part in parts) > MAX_TEXT_BYTES:
        raise too_large("its markup", MAX_TEXT_BYTES)


def _part(archive: zipfile.ZipFile, path: str) -> zipfile.ZipInfo:
    try:
        return archive.getinfo(path)
    except KeyError:
        raise Unreadable(f"the EPUB lacks its part {path}") from None


def _xml(archive: zipfile.ZipFile, path: str) -> Element:
    part = _part(archive, path)
    _check_markup([part])
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
