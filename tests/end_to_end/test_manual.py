"""The examples of the pages that have no test of their own, and what holds for all pages."""

import doctest
import re
from pathlib import Path

import pytest
import typer

from kgbuilder import Graph
from kgbuilder.cli.app import app
from tests.conftest import ROOT
from tests.manual import PAGES, blocks, commands, text_of

README = "../README.md"


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def built(*sources, **options):
    graph = Graph("kg")
    assert not graph.build(*sources, **options).failures
    return graph


@pytest.fixture
def graph():
    """Of the examples of inputs.md."""
    record, profile = blocks("inputs.md", "json")
    return built(saved("talven.json", record), saved("zhou.json", profile))


@pytest.mark.parametrize("page", [README, *PAGES])
def test_commands_have_the_options_shown_and_links_lead_somewhere(page):
    program = typer.main.get_command(app)
    for name, *arguments in commands(page):
        program.commands[name].make_context(name, arguments)
    folder = (ROOT / "docs" / page).parent
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = folder / (target or Path(page).name)
        assert path.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8").lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if f"(docs/{page})" not in text_of(README)] == []


def test_the_python_page_runs_as_one_script(capsys):
    exec("\n".join(blocks("python.md", "python")), {})
    assert capsys.readouterr().out == "Mira Talven WORKED_FOR 1991/ talven\n"
    assert Path("graph.ttl").exists()


def test_times():
    examples = doctest.DocTestParser().get_doctest("".join(blocks("time.md", "python")), {}, "time", None, 0)
    assert doctest.DocTestRunner().run(examples) == (0, 4)


def test_tables_of_facts():
    graph = built(saved("facts.csv", *blocks("inputs.md", "csv")))
    assert [row["time"] for row in graph.timeline("Mira Talven")] == ["1991/2004"]


@pytest.mark.parametrize("page", ["people.md", "exports.md"])
def test_commands_that_read_a_graph(page, graph, cli):
    assert {cli(*arguments).status for arguments in commands(page)} == {0}


def test_python_of_people_and_exports(graph):
    names = {}
    exec(
        "\n".join(["import kgbuilder", *blocks("people.md", "python"), *blocks("exports.md", "python")]),
        names,
    )
    assert len(names["documents"]) == 2


def test_the_schema_gives_its_types_and_synonyms():
    facts = [{"subject": "Corvale Star", "relation": "captain", "object": "Jon Arvel"}]
    graph = built({"facts": facts}, schema=saved("ships.toml", *blocks("schema.md", "toml")))
    assert graph.query("MATCH (p:Person)-[:COMMANDED]->(:Ship) RETURN p.name") == [{"p.name": "Jon Arvel"}]


def test_the_corrections_apply():
    births = {
        "talven": ("Mira Talven", 1954),
        "quill": ("Ada Quill", 1954),
        "painters/arvel.txt": ("Jon Arvel", 1901),
    }
    records = [
        {"id": id, "facts": [{"subject": name, "relation": "birth date", "object": str(year)}]}
        for id, (name, year) in births.items()
    ]
    graph = built(records)
    graph.link(saved("authorities.csv", *blocks("corrections.md", "csv")))
    with Path("kg/corrections.toml").open("a") as file:
        file.write("\n".join(["", *blocks("corrections.md", "toml")]))
    assert [applies for _, applies in built(records).corrections()] == [True] * 4
