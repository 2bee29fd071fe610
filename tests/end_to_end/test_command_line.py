"""What the commands print, and how they fail."""

import csv
import io
import json
import os
import pty
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from kgbuilder import Graph
from kgbuilder.cli.app import COMMANDS
from kgbuilder.cli.progress import BuildMeter
from kgbuilder.report import BuildReport
from tests.end_to_end.corpora import exported, stating, write_records

KGBUILDER = [sys.executable, "-m", "kgbuilder"]
PEOPLE = "MATCH (p:Person) RETURN p.name AS name ORDER BY name"
RECORDS = [
    stating("a", ("Mira Talven", "worked for", "Orbix", "1991"), ("Mira Talven", "birth date", "1954")),
    stating("b", ("Mira Talven", "birth date", "1955"), ("Jon Arvel", "worked for", "Orbix", "1980")),
]


@pytest.fixture
def graph():
    Graph().build(RECORDS)
    return Graph()


def people(graph):
    return [row["name"] for row in graph.query(PEOPLE)]


@pytest.mark.parametrize("command", [c for commands in COMMANDS.values() for c in commands])
def test_every_command_has_help(cli, command):
    ran = cli(command.__name__, "--help")
    assert ran.status == 0 and command.__doc__.split()[0] in ran.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", PEOPLE],
        ["status"],
        ["person", "Mira"],
        ["timeline", "Mira"],
        ["export", "out.ttl"],
        ["sync", "--neo4j", "bolt://127.0.0.1"],
        ["remove", "a"],
        ["merge", "a", "b"],
        ["corrections"],
        ["build", "--reextract"],
    ],
)
def test_a_missing_graph_is_named_and_not_created(cli, arguments):
    ran = cli(*arguments, "--graph", "nowhere")
    assert (ran.status, ran.out) == (1, "") and "no graph in nowhere" in ran.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["build"], 2, "name a file"),
        (["build", "missing.txt"], 1, "missing.txt"),
        (["build", ".", "--workers", "-1"], 2, "workers"),
        (["build", ".", "--workers", "many"], 2, "--workers"),
        (["build", ".", "--extractor", "magic"], 2, "magic"),
        (["build", ".", "--schema", "missing.toml"], 1, "missing.toml"),
        (["bulid"], 2, "bulid"),
        (["query"], 2, "--list"),
        (["query", PEOPLE, "--format", "xml"], 2, "xml"),
        (["query", PEOPLE, "--min-confidence", "80"], 2, "--min-confidence"),
        (["sync"], 2, "--neo4j"),
    ],
)
def test_a_wrong_call_gets_one_line_and_creates_nothing(cli, arguments, status, cause):
    ran = cli(*arguments)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (status, "", 1) and cause in ran.err
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["query", "MATCH (p RETURN p"], "bad Cypher"),
        (["query", "CREATE (:Person)"], "CREATE"),
        (["query", "as-of"], "date"),
        (["export", "out.xyz"], "out.xyz"),
        (["person", "Mira Talvin"], "Mira Talven"),
        (["undo", "nothing"], "nothing"),
        (["link", "missing.csv"], "missing.csv"),
    ],
)
def test_a_failing_command_names_the_cause(cli, graph, arguments, cause):
    ran = cli(*arguments)
    assert ran.status in (1, 2) and len(ran.err.splitlines()) == 1 and cause in ran.err
    assert "unexpected" not in ran.err


def test_an_unreachable_neo4j_stops_a_build_before_its_work(cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "a-secret")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        ran = cli("build", write_records("a.jsonl", *RECORDS), "--neo4j", uri)
    assert (ran.status, len(ran.err.splitlines())) == (1, 1) and "a-secret" not in ran.err
    assert not Path("kg").exists()


def test_a_folder_with_nothing_to_read_says_what_was_skipped(cli):
    Path("photo.jpg").write_bytes(b"\xff\xd8")
    ran = cli("build", ".")
    assert ran.status == 1 and "Skipped 1: unsupported format" in ran.err and "no document" in ran.err


def test_rows_print_as_a_table_as_json_and_as_csv(cli, graph):
    cypher = "MATCH (p)-[r]->() WHERE r.year_from > $year RETURN p.name AS name, r.year_from AS year"
    asking = ("query", cypher, "--param", "year=1985")
    assert cli(*asking).out == "name         year\n-----------  ----\nMira Talven  1991\n"
    assert cli(*asking, "--format", "json").json == [{"name": "Mira Talven", "year": 1991}]
    assert cli(*asking, "--format", "csv").out.splitlines() == ["name,year", "Mira Talven,1991"]
    assert cli("query", cypher, "-p", "year=2000", "-f", "csv").out.splitlines() == ["name,year"]


def test_the_library_is_listed_without_a_graph_and_run_by_name(cli):
    assert "as-of date=" in cli("query", "--list").out
    Graph().build(RECORDS)
    assert "Jon Arvel" in cli("query", "timeline", "--param", "name=Orbix").out


def test_users_text_stays_text(cli, graph):
    hostile = '=1+1 [red]"x"[/red]\x1b[2J\x9b2J\u202e'
    asking = ("query", "RETURN $text AS text, -3 AS number", "--param", f"text={hostile}")
    table, as_json = cli(*asking), cli(*asking, "--format", "json")
    assert '=1+1 [red]"x"[/red]\\u001b[2J' in table.out
    assert as_json.json == [{"text": hostile, "number": -3}]
    assert list(csv.reader(io.StringIO(cli(*asking, "--format", "csv").out)))[1] == [f"'{hostile}", "-3"]
    built = cli("build", write_records("bad.jsonl", stating(f"{hostile}\nid", ("Ada", "`", "Orbix"))))
    assert built.status == 3 and "[red]" in built.err
    for printed in (table.out, as_json.out, built.err, cli("status").out, cli("remove", hostile).err):
        assert not set(printed) & set("\x1b\x9b\u202e")


def test_an_export_can_go_to_standard_output(cli, graph):
    assert cli("export", "-").out.encode() == exported()


def test_status_shows_conflicts_with_their_sources(cli, graph):
    conflicts = cli("status", "--format", "json").json["conflicts"]
    assert sorted((row["entity"], row["value"], row["sources"]) for row in conflicts) == [
        ("Mira Talven", "1954", ["a"]),
        ("Mira Talven", "1955", ["b"]),
    ]
    assert "Conflicting values: 2" in cli("status").out


def test_a_profile_has_english_or_chinese_keys(cli, graph):
    assert "1954" in cli("person", "Mira Talven").out
    assert (
        cli("person", "Mira Talven", "-f", "json", "--keys", "zh").json["姓名"][0]["value"] == "Mira Talven"
    )


def test_corrections_apply_survive_a_build_and_can_be_undone(cli, graph):
    before = exported()
    assert cli("reject", "Mira Talven", "BIRTH_DATE", "1955", "--note", "a misprint").status == 0
    assert cli("amend", "Jon Arvel", "WORKED_FOR", "Orbix", "--new-time", "1981/1985").status == 0
    assert cli("amend", "Orbix", "--new-name", "Orbix Labs").status == 0
    assert cli("merge", "Jon Arvel", "Mira Talven").status == 0
    graph.build(RECORDS)
    assert len(people(graph)) == 1
    timeline = cli("timeline", "Jon Arvel", "-f", "json").json
    assert [(row["time"], row["object"]) for row in timeline] == [
        ("1954", "1954"),
        ("1981/1985", "Orbix Labs"),
        ("1991", "Orbix Labs"),
    ]
    made = cli("corrections", "-f", "json").json
    assert [row["note"] for row in made] == ["a misprint", "", "", ""]
    for row in made:
        assert cli("undo", row["id"]).status == 0
    assert exported() == before


def test_a_split_lapses_with_its_document(cli, graph):
    assert cli("split", "Mira Talven", "--document", "b").status == 0
    assert people(graph) == ["Jon Arvel", "Mira Talven", "Mira Talven"]
    cli("remove", "b")
    assert "Corrections that no longer apply: 1" in cli("status").out


def test_an_authority_list_gives_identifiers(cli, graph):
    Path("people.csv").write_text(
        "Our people\nIRI;Name;Born\nurn:people:1;Mira Talven;1954\nurn:people:2;Ada Lind;\n"
    )
    linked = cli("link", "people.csv", "-f", "json")
    assert [(row["result"], row["iri"]) for row in linked.json] == [("linked", "urn:people:1")]
    assert "1 unmatched" in linked.err
    assert b"urn:people:1" in exported()


def test_progress_tells_documents_facts_rate_and_time_left(monkeypatch, capsys):
    meter = BuildMeter()
    for seconds, done in ((1e9, 100), (1e9 + 20, 300)):
        monkeypatch.setattr("kgbuilder.cli.progress.monotonic", lambda seconds=seconds: seconds)
        meter(BuildReport(extracted=done, statements=5 * done, share_done=done / 1000))
    last = capsys.readouterr().err.splitlines()[-1]
    assert last == "Extracting: 300 documents, 1,500 facts, 10.0 docs/s, 0:01:10 left"


def test_on_a_terminal_there_is_a_bar_and_failures_stay_text():
    write_records("a.jsonl", *RECORDS, stating("[/red]", ("Ada", "`", "Orbix")))
    screen, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([*KGBUILDER, "build", "a.jsonl"], stderr=terminal, env=environment) as build:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert build.returncode == 3
    assert "━".encode() in shown and b"2 documents, 4 facts" in shown and b"failed: [/red]" in shown


def test_a_closed_pipe_is_no_error(graph):
    reading, writing = os.pipe()
    os.close(reading)
    ran = subprocess.run([*KGBUILDER, "export", "-"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error(graph):
    with Path("/dev/full").open("w") as full:
        ran = subprocess.run([*KGBUILDER, "status"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (1, "error: No space left on device\n")


def loaded_after(code):
    report = "import json, sys; print(); print(json.dumps(list(sys.modules)))"
    ran = subprocess.run([sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return set(json.loads(ran.stdout.splitlines()[-1]))


def test_light_commands_and_imported_facts_load_no_model_and_no_ray():
    write_records("a.jsonl", *RECORDS)
    commands = [
        ["--help"],
        ["build", "a.jsonl", "--workers", "2"],
        ["query", PEOPLE],
        ["export", "out.ttl"],
        ["status"],
        ["person", "Mira Talven"],
    ]
    loaded = loaded_after(f"from kgbuilder.cli import main\nassert not any(map(main, {commands!r}))")
    assert not loaded & {"torch", "ray", "transformers", "onnxruntime"}


def test_importing_one_part_loads_no_other():
    ours = {name for name in loaded_after("import kgbuilder.records") if name.startswith("kgbuilder")}
    assert ours == {"kgbuilder", "kgbuilder.errors", "kgbuilder.records"}
    code = "import kgbuilder; assert kgbuilder.parse_time('last year', '1999-06-01').edtf == '1998'"
    assert "kgbuilder.store" not in loaded_after(code)
