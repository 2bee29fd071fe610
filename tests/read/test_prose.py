import gzip
import io
import textwrap
import unicodedata
import zipfile

import docx
import pytest
from docx.oxml import parse_xml

from benchmarks.sample_files import docx_bytes, epub_bytes, html_bytes, pdf_bytes
from kgbuilder.read.items import MAX_TEXT_BYTES

ENGLISH = (
    "Mira J. Talven (born 14 July 1954) is a Swiss-born chemist who founded Orbix in Zürich with José "
    "Arvel in 1991. She led the company until 2004, when it moved to North Corvale. "
    "Talven won the Corvale Medal in 2010."
)
CHINESE = (
    "周慎之，字伯言，湖南湘乡人，生于1811年11月26日。"
    "道光十八年中进士，入翰林院，后任两江总督。同治十一年卒于南京，谥文正。"
)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(ENGLISH, encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")]
    + [(CHINESE, "gbk"), (CHINESE, "utf-16"), ("周慎之，字伯言，湖南湘鄉人，曾任兩江總督。", "big5")],
)
def test_encodings(read, text, encoding):
    assert read("a.TXT", f"{text}\r\n".encode(encoding))[0].text == text


@pytest.mark.parametrize("text", [ENGLISH, CHINESE])
def test_damaged_utf8_fails_and_is_not_read_as_another_encoding(read, text):
    [failure] = read("a.txt", text[:9].encode() + b"\x92" + text[9:].encode())
    assert "is not valid utf-8" in failure.reason


@pytest.mark.parametrize(("text", "widths"), [(ENGLISH, range(40, 100, 3)), (CHINESE, range(18, 50, 3))])
def test_hard_wrapping_changes_nothing(read, text, widths):
    for width in widths:
        wrapped = textwrap.fill(text, width)
        assert read("a.txt", f"Lives\n\n{wrapped}\n".replace("\n", "\r\n"))[0].text == f"Lives\n\n{text}"


@pytest.mark.parametrize(
    "text",
    [
        f"Early life\n{ENGLISH}\nLater life\n{ENGLISH}",
        "Mira Talven founded Orbix in Corvale.\nJon Arvel founded Nordix in Corvale.",
        "- founded Orbix with Jon Arvel in 1991\n- won the Corvale Medal for it in 2010",
        "1991 Joined Orbix as its first chemist\n1994 Became the director of Nordix",
        "Born: 14 July 1954 in North Corvale\nDied: 2 March 2020 in South Corvale",
    ],
)
def test_lines_that_stand_alone_stay_apart(read, text):
    assert read("a.txt", text)[0].text == text


def test_invisible_differences_go(read):
    odd = unicodedata.normalize("NFD", ENGLISH).replace(" ", "\xa0").replace("chemist", "\x1b[1mchem\xadist")
    assert read("a.txt.gz", gzip.compress(odd.encode()))[0].text == ENGLISH


def test_markdown(read):
    front = "---\ntitle: Lives\ndate: 1999-06-01\n---\n"
    markup = front + "# Mira\n\n**She** founded\n[Orbix](x).[^1] See [[a|Jon]].[2]\n"
    [document] = read("a.md", markup + "\n| Born | 1954 |\n|-|-|\n")
    assert document.text == "Mira\nShe founded Orbix. See Jon.\nBorn | 1954"
    assert (document.source, document.date) == ({"title": "Lives"}, "1999-06-01")


def test_markdown_keeps_ranges_and_the_text_of_its_html(read):
    [document] = read("a.md", "In 1900~1910 and 1920~1930.\n\n<p>In <b>Corvale</b>.</p>\n")
    assert document.text == "In 1900~1910 and 1920~1930.\nIn Corvale."


def test_html_gives_the_article(read):
    paragraphs = [ENGLISH, ENGLISH.replace("Mira", "Ida")]
    [document] = read("a.html", html_bytes(paragraphs))
    assert (document.text, document.source, document.date) == (
        "\n".join(paragraphs),
        {"title": "Lives"},
        None,
    )


def test_html_without_marks_and_in_its_declared_encoding(read):
    markup = (
        '<meta charset="windows-1250"><meta property="article:published_time" content="1999-06-01">'
        "<nav>Home</nav><script>x()</script>"
        '<p>Born in\n  Łódź<sup><a href="#n">[1]</a></sup>, 5 km<sup>2</sup>.'
        '<p style="display: none">Hidden</p><p>Title<br>Text</p>'
        '<table><tr><th>Founders<td><ul><li><a href="/a">Mira</a><li>Jon</ul></table>'
    )
    [document] = read("a.htm", markup.encode("cp1250"))
    assert document.text == "Born in Łódź, 5 km2.\nTitle\nText\nFounders | Mira, Jon"
    assert document.date == "1999-06-01"


def test_pdf_paragraphs_run_across_pages(read):
    lines = textwrap.wrap(ENGLISH, 60)
    pages = [
        ["Lives of Chemists", *part, str(n)] for n, part in enumerate([lines[:1], lines[1:2], lines[2:]], 1)
    ]
    [document] = read("a.pdf", pdf_bytes(pages))
    assert document.text == ENGLISH
    assert document.page_starts == (0, ENGLISH.index(lines[1]), ENGLISH.index(lines[2]))


def test_pdf_hyphens_and_empty_pages(read):
    lines = ["Talven was a well-known chemist and the com-", "pany that she led was just as well-", "known."]
    [document] = read("a.pdf", pdf_bytes([[], lines]))
    assert (
        document.text
        == "Talven was a well-known chemist and the company that she led was just as well-known."
    )
    assert document.page_starts == (0, 0)


def test_docx_has_tables_and_tracked_changes(read):
    document = docx.Document(io.BytesIO(docx_bytes(["Mira founded "])))
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    for change in (
        "<w:del {}><w:r><w:delText>Nordix</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>Orbix</w:t></w:r></w:ins>",
    ):
        document.paragraphs[0]._p.append(parse_xml(change.format(namespace)))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ["Born", "1954"], strict=True):
        cell.text = text
    document.save(file := io.BytesIO())
    assert read("a.docx", file.getvalue())[0].text == "Mira founded Orbix\nBorn | 1954"


def test_epub_follows_its_spine(read):
    first = '<p>One<a epub:type="noteref" href="n#1">1</a> <span epub:type="pagebreak"/>and<script/> on.</p>'
    [document] = read("a.epub", epub_bytes([first, "<p>周慎之\n字伯言</p>"]))
    assert (document.text, document.source) == ("One and on.\n周慎之字伯言", {"title": "Lives"})


def oversized_docx():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", b" " * (MAX_TEXT_BYTES + 1))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", lambda: pdf_bytes([[], []]), "no text"),
        ("a.pdf", lambda: "text", "not a PDF"),
        ("a.docx", lambda: "text", "no DOCX"),
        ("a.epub", lambda: docx_bytes(["text"]), "lacks its part"),
        ("a.parquet", lambda: "text", "not a Parquet"),
        ("a.txt", lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"),
        ("a.txt.gz", lambda: gzip.compress(ENGLISH.encode())[:-20], "damaged"),
        ("a.html", lambda: "<div>" * 3000 + "text", "nested"),
        ("a.jsonl.gz", lambda: gzip.compress(b" " * (1 << 20)) * 2000, "300 times its size"),
        ("a.docx", oversized_docx, "limit of 64 MiB"),
    ],
)
def test_a_file_that_gives_nothing_says_why(read, name, content, cause):
    [failure] = read(name, content())
    assert (failure.id, cause in failure.reason) == (name, True), failure.reason
