"""From DocRED's facts to quadruples: the patterns, then two judges."""

import json
import re
from pathlib import Path

import pytest

from kgbuilder.errors import KgbuilderError
from kgbuilder.label import label
from kgbuilder.label.judging import verdict
from kgbuilder.label.temporal import apply_patterns
from kgbuilder.schema.tem_docred import NAMES, PATTERNS
from tests.generative.server import error, says

SENTENCES = (
    "Talven was born in Corvale in 1954 .",
    "Talven went to Orbix in 1991 .",
    "Halcor closed in 2003 .",
)
VERTICES = {"Talven": "PER", "Corvale": "LOC", "Orbix": "ORG", "Halcor": "ORG"} | dict.fromkeys(
    ("1954", "1991", "2003"), "TIME"
)
BIRTH = ("Talven", "born in", "Corvale", "1954")
WORK = ("Talven", "worked for", "Orbix", "1991")


def record(*facts, title="Talven", sentences=SENTENCES):
    sents, names = [sentence.split() for sentence in sentences], list(VERTICES)
    vertices = [
        [
            {"name": name, "type": kind, "sent_id": number, "pos": [at, at + 1]}
            for number, words in enumerate(sents)
            for at, word in enumerate(words)
            if word == name
        ]
        for name, kind in VERTICES.items()
    ]
    labels = [{"h": names.index(h), "r": r, "t": names.index(t)} for h, r, t in map(str.split, facts)]
    return {"title": title, "sents": sents, "vertexSet": vertices, "labels": labels}


def saved(*records):
    Path("docred.json").write_text(json.dumps(records))
    return "docred.json"


@pytest.fixture
def docred():
    facts = "Talven P19 Corvale", "Talven P569 1954", "Talven P108 Orbix", "Talven P108 Halcor"
    return saved(record(*facts), record("Orbix P159 Corvale", title="Timeless"))


def quadruples(path="temporal.json"):
    names, codes = list(VERTICES), json.loads(Path(path).with_name("rel_info.json").read_text())
    labels = [each for record in json.loads(Path(path).read_text()) for each in record["labels"]]
    return {(names[q["h"]], codes[q["r"]], names[q["t"]], names[q["time"]]) for q in labels}


def scoring(*rules):
    """A judge for each rule, which gives the scores of the sentences that it names."""

    def reply(prompt, model):
        sentences = re.findall(r"^\d\. (.*)", prompt, re.MULTILINE)
        return says({"scores": [rules[model].get(sentence, 0.1) for sentence in sentences]})

    return reply


@pytest.fixture
def judges(server, monkeypatch):
    """They are asked one after the other, so the last request names the model."""

    def judges(reply):
        server.reply = lambda prompt: reply(prompt, int(server.requests[-1].body["model"]))
        return [f"openai:{number}@{server.url}" for number in range(2)]

    return judges


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda p: f"{p.event}-{p.time}")
def test_each_pattern_takes_its_time_from_its_own_end(pattern):
    own, other = ("Orbix", "Halcor")[:: 1 if pattern.time_on == "head" else -1]
    facts = f"Orbix {pattern.event} Halcor", f"{own} {pattern.time} 1991", f"{other} {pattern.time} 2003"
    assert apply_patterns(record(*facts)) == ([(2, pattern.name, 3, 5)], [])


def test_without_judges_the_patterns_give_a_set_that_builds(cli, docred):
    ran = cli("label", docred, "--out", "set/temporal.json")
    assert (ran.status, ran.out) == (0, "")
    assert "2 remaining facts: see --judge" in ran.err
    assert "Left out 1 document" in ran.err
    assert quadruples("set/temporal.json") == {BIRTH}
    assert json.loads(Path("set/rel_info.json").read_text()) == NAMES
    assert cli("build", "set/temporal.json", "--docred", "facts").status == 0
    rows = cli("query", "MATCH ()-[r:BORN_IN]->(o) RETURN o.name, r.time", "-f", "json").json
    assert rows == [{"o.name": "Corvale", "r.time": "1954"}]
    assert cli("label", "set/temporal.json", "--out", "again.json").status == 0
    assert Path("again.json").read_text() == Path("set/temporal.json").read_text()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"scores": [0.1, 0.8]}', 1),
        ('Here you are: {"scores": [1, 0.9]}.', 0),
        ('{"scores": [0.1, 0.79]}', "under the threshold"),
        ('{"scores": [0.9, 0.9]}', "several highest scores"),
        ('{"scores": [0.9]}', "wrong number of scores"),
        ('{"scores": [0.9, 0.1, 0.1]}', "wrong number of scores"),
        ('{"scores": [90, 10]}', "scores outside 0 to 1"),
        ('{"scores": [0.9, ', "no readable scores"),
        ("I cannot say.", "no readable scores"),
    ],
)
def test_the_papers_filter(reply, expected):
    assert verdict(reply, 2, 0.8) == expected


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        ({"Talven worked for Orbix on 1991.": 0.9}, None),
        ({"Talven worked for Orbix on 1991.": 0.89}, "under the threshold"),
        ({"Talven worked for Orbix on 2003.": 1.0}, "another time"),
    ],
)
def test_only_what_both_judges_accept_is_kept(cli, docred, judges, server, second, reason):
    one, other = judges(scoring({"Talven worked for Orbix on 1991.": 0.8}, second))
    report = cli("label", docred, "-o", "temporal.json", "--judge", one, "--judge", other, "-f", "json").json
    assert quadruples() == ({BIRTH} if reason else {BIRTH, WORK})
    assert report["dropped"] == {"judge 1: under the threshold": 1} | (
        {f"judge 2: {reason}": 1} if reason else {}
    )
    assert [request.body["model"] for request in server.requests] == ["0", "0", "1"]
    assert "Context: Talven was born in Corvale in 1954." in server.requests[0].prompt
    assert server.requests[0].prompt.endswith("There are 3 sentences here.")
    assert not list(Path().glob(".*"))


def test_a_second_run_asks_only_what_was_not_answered(judges, server):
    data = saved(record("Talven P108 Orbix"), record("Talven P108 Halcor", title="Other"))
    sure = scoring(*[{"Talven worked for Orbix on 1991.": 1, "Talven worked for Halcor on 2003.": 1}] * 2)
    flaky = judges(lambda prompt, model: error(500) if "for Halcor" in prompt else sure(prompt, model))
    report = label(data, "temporal.json", judges=flaky)
    assert [failure.id for failure in report.failures] == ["Other"]
    assert quadruples() == {WORK}
    server.requests.clear()
    assert not label(data, "temporal.json", judges=judges(sure), overwrite=True).failures
    assert quadruples() == {WORK, ("Talven", "worked for", "Halcor", "2003")}
    assert ["for Halcor" in request.prompt for request in server.requests] == [True, True]


def test_real_entailment_models_date_what_the_text_dates():
    sentences = SENTENCES[0], "Talven worked for Orbix in 1991 .", SENTENCES[2]
    data = saved(record("Talven P108 Orbix", "Talven P108 Halcor", sentences=sentences))
    label(data, "temporal.json", judges=["nli:cross-encoder/nli-deberta-v3-small"] * 2)
    assert quadruples() == {WORK}


def test_a_local_chat_model_always_gives_one_score_a_sentence(docred, caplog):
    judges = ["local:HuggingFaceTB/SmolLM2-135M-Instruct"] * 2
    report = label(docred, "temporal.json", judges=judges)
    assert report.by_judges + report.dropped.total() == report.remaining == 2
    assert "Both judges are one model" in caplog.text
    assert not re.search("readable|number|outside", " ".join(report.dropped))


def test_a_set_with_no_time_is_not_written():
    with pytest.raises(KgbuilderError, match="nothing was written"):
        label(saved(record("Talven P108 Orbix")), "temporal.json")
    assert not Path("temporal.json").exists()
