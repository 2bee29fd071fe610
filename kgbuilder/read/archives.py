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

# Any namespace will do, since Word has two: transitional and strict.
_SIGNS = {"br": " ", "cr": " ", "tab": " ", "noBreakHyphen": "-"}
_PIECES = tuple(f"{{*}}{name}" for name in ("t", *_SIGNS))
# A text box is stored twice, moved text at both of its places, and a phonetic guide beside its word.
_COPIES = ("{*}Fallback", "{*}moveFrom", "{*}rt")


def read_docx(data: bytes) -> Prose:
    with _open(data, "DOCX") as archive:
        parts = {
            link.get("Type").rpartition("/")[2]: link.get("Target").lstrip("/")
            for link in _xml(archive, "_rels/.rels").iterfind("{*}Relationship")
        }
        body = _xml(archive, parts.get("officeDocument", "word/document.xml")).find("{*}body")
        source = _credits(_xml(archive, parts["core-properties"])) if "core-properties" in parts else {}
    if body is None:
        raise Unreadable("it is an Office file, but no Word document")
    etree.strip_elements(body, *_COPIES)
    lines: list[str] = []
    last_row = None
    for paragraph in body.iter("{*}p"):
        if not (line := _paragraph_text(paragraph)):
            continue
        cell = paragraph.getparent()
        row = cell.getparent() if cell.tag.endswith("}tc") else None
        lines.append(f" | {line}" if row is not None and row is last_row else f"\n{line}")
        last_row = row
    return Prose("".join(lines).strip(), source)


def _paragraph_text(paragraph: Element) -> str:
    """With tracked changes accepted, and without its text boxes, which are paragraphs of their own."""
    pieces = [
        _SIGNS.get(piece.tag.rpartition("}")[2]) or piece.text or ""
        for piece in paragraph.iter(*_PIECES)
        if next(piece.iterancestors("{*}p")) is paragraph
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
    return Prose("\n".join(filter(None, texts)), _credits(package))


def _credits(metadata: Element) -> dict[str, str | None]:
    """Both formats give them in Dublin Core."""
    return {"title": metadata.findtext(".//{*}title"), "author": metadata.findtext(".//{*}creator")}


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
        raise Unreadable(f"it lacks its part {path}") from None


def _xml(archive: zipfile.ZipFile, path: str) -> Element:
    part = _part(archive, path)
    _check_markup([part])
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
