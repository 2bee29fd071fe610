import csv
import datetime
import gzip
import io
import random
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from kgbuilder.errors import KgbuilderError
from kgbuilder.read import read_documents, read_table
from kgbuilder.read.batches import ROWS_PER_DOCUMENT

TABLE = "subject,relation,object,time\n周慎之,born in,湖南湘乡,1811年\n周慎之,worked for,北京大学,\n"
FACTS = [("周慎之", "born in", "湖南湘乡", "1811年"), ("周慎之", "worked for", "北京大学")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", TABLE),
        ("a.CSV", TABLE.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.tsv", TABLE.replace(",", "\t").encode("utf-16")),
        ("a.csv", TABLE.encode("gbk")),
        ("a.csv.gz", gzip.compress(TABLE.encode())),
        ("a.csv", "Text\nFacts of 1811, by hand\n,,,\n" + TABLE.replace("\n", "\n\n,,,\n")),
        ("a.csv", TABLE.replace("subject,relation,object,time", "Head , Predicate , Tail , Date")),
        ("a.txt", '1. <周慎之, born in, 湖南湘乡, 1811年>, <“周慎之”, "worked for", ‘北京大学’, None>'),
    ],
)
def test_ordinary_variation_changes_nothing(read, facts_of, name, content):
    [document] = read(name, content)
    assert (document.id, facts_of(document)) == (name, FACTS)


def test_rows_of_text(read):
    [document] = read("a.csv", 'ID,Title,Date,Content\n7,Lives,36312,"One,\n\n""two""."\n')
    assert (document.id, document.date, document.source) == ("7", "1999-06-01", {"title": "Lives"})
    assert document.text == 'One,\n\n"two".'


def test_types_sources_and_the_export_s_guard(read, facts_of):
    rows = "subject,relation,object,subject_type,source\n'=A,founded,B,Person,One\nC,founded,D,,Two\n"
    first, second = read("a.csv", rows)
    assert (facts_of(first), first.imported.referents[0].type) == ([("=A", "founded", "B")], "Person")
    assert (first.source, second.source, second.id) == ({"title": "One"}, {"title": "Two"}, "a.csv#2")


def test_bad_rows_lose_only_themselves(read, facts_of):
    rows = ['"A,r,B', "C,r,D", "E,r,F,1991,x", "G,,H", '"Big" I,r,J', "K,r,L,36312"]
    *failures, document = read("a.csv", "\n".join(["subject,relation,object,time", *rows]))
    assert facts_of(document) == [("C", "r", "D"), ('"Big" I', "r", "J")]
    causes = {2: "never closed", 4: "5 cells under 4", 5: "relation is missing", 7: "day number"}
    for failure, (line, cause) in zip(failures, causes.items(), strict=True):
        assert failure.id == f"a.csv, line {line}"
        assert cause in failure.reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [("who,story\nA,B\n", "--text-field"), ("text,text\nA,B\n", "twice"), ("body,content\nA,B\n", "both")],
)
def test_an_unclear_header_names_the_cause(read, content, cause):
    [failure] = read("a.csv", content)
    assert cause in failure.reason


def test_a_long_table_comes_in_parts(read):
    documents = read("a.csv", "s,r,o\n" + "A,knows,B\n" * (ROWS_PER_DOCUMENT + 1))
    assert [(d.id, len(d.imported.statements)) for d in documents] == [
        ("a.csv", ROWS_PER_DOCUMENT),
        ("a.csv#2", 1),
    ]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_what_a_csv_writer_wrote_comes_back(read, facts_of, delimiter):
    rng = random.Random(delimiter)
    rows = [
        tuple("x" + "".join(rng.choices("a,;\t|\"'\n 周", k=6)) + "y" for _ in range(3)) for _ in range(200)
    ]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("subject", "relation", "object"), *rows])
    assert facts_of(read("a.csv", file.getvalue())[0]) == rows


def test_parquet(write, facts_of):
    fact = {"subject": "A", "relation": "founded", "object": "B"}
    columns = {
        "id": [1, 2],
        "text": ["One.", None],
        "date": [datetime.date(1999, 6, 1), None],
        "facts": [None, [fact]],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), write("a.parquet", b""))
    first, second = read_documents("a.parquet")
    assert (first.id, first.text, first.date, first.imported) == ("1", "One.", "1999-06-01", None)
    assert facts_of(second) == [("A", "founded", "B")]


def test_commas_in_angle_brackets(read, facts_of):
    lines = [
        "<Talven, Jr., born in, Corvale, Norland, July 14, 1954>",
        "<Mira, educated at, University of Corvale, North>",
        "<Mira, Founded, Orbix, Inc., 1991>",
        "<Mira, founded, Orb",
    ]
    unclear, cut, document = read("a.txt", "\n".join(lines))
    assert facts_of(document) == [
        ("Talven, Jr.", "born in", "Corvale, Norland", "July 14, 1954"),
        ("Mira", "educated at", "University of Corvale, North"),
    ]
    assert ("quotes" in unclear.reason, cut.id) == (True, "a.txt, line 4")


def test_read_table(write):
    assert list(read_table(Path(write("a.csv", "Links\nIRI;Name\nurn:a;A\n")), ["iri", "name"])) == [
        {"iri": "urn:a", "name": "A"}
    ]
    with pytest.raises(KgbuilderError, match=r"b\.csv: No such file"):
        list(read_table(Path("b.csv"), ["iri"]))
