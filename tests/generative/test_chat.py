import json
import logging
import os
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

from kgbuilder import Graph, KgbuilderError, UsageError
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.generative.spec import chat_extractor
from tests.generative.facts import BORN, EDGES, JOINED, REPLY, TEXT, edges, fact, texts
from tests.generative.server import Response, Server, error, says
from tests.manual import blocks

KEY = "sk-made-up-0123456789abcdef"


def build(extractor, documents=({"id": "talven", "text": TEXT},), **options):
    return Graph().build(list(documents), extractor=extractor, **options)


def in_turn(*responses):
    waiting = list(responses)
    return lambda text: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def test_a_served_model_gives_dated_facts_with_evidence(server, cli, monkeypatch):
    server.reply = lambda text: says({**REPLY, "facts": [BORN, JOINED, JOINED, {**BORN, "object": "Paris"}]})
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("KGBUILDER_LLM_OPTIONS", '{"max_tokens": 900}')
    Path("talven.txt").write_text(TEXT)
    ran = cli("build", "talven.txt", "--extractor", "openai:qwen3:8b")
    assert (ran.status, edges(Graph())) == (0, EDGES)
    assert "Dropped from the model's replies: 1 repeated, 1 not in the text." in ran.err
    with Graph().snapshot() as found:
        [evidence] = next(each for each in found.facts() if each.relation == "WORKED_FOR").evidence
    assert TEXT[evidence.start : evidence.end] == evidence.text == "She joined Orbix in 1991."

    assert cli("build", "talven.txt", "--extractor", "openai:qwen3:8b", "--reextract").status == 0
    [request] = server.requests
    form = request.body["response_format"]["json_schema"]
    assert (request.body["model"], request.body["max_tokens"], form["strict"]) == ("qwen3:8b", 900, True)
    assert form["schema"]["required"] == ["entities", "facts"] and "$ref" not in json.dumps(form)


def test_the_prompt_lists_the_relations_of_the_graphs_schema(server):
    Path("ships.toml").write_text('[relations.SAILED_ON]\nsubject = ["Person"]\nobject = ["Thing"]\n')
    Graph().build([{"facts": [BORN]}], schema="ships.toml")
    build(server.extractor)
    assert "SAILED_ON: from a Person to a Thing" in server.requests[0].prompt
    assert not Graph().status(server.extractor).stale


def test_free_labels_are_refined(server):
    server.reply = lambda text: says(
        {"facts": [{**BORN, "relation": "was born in"}, {**JOINED, "relation": "workFor"}]}
    )
    build(server.extractor)
    assert edges(Graph()) == EDGES


def test_a_long_text_is_read_in_parts_that_know_its_person(server):
    text = f"{TEXT[:41]}{'The weather stayed as it was. ' * 400}{TEXT[41:]}"
    server.reply = lambda part: says({"facts": [f for f in (BORN, JOINED) if f["object"] in part]})
    report = build(server.extractor, [{"text": text}])
    assert (edges(Graph()), report.dropped) == (EDGES, {})
    assert ["About: Mira Talven" in each.prompt for each in server.requests] == [
        False,
        True,
        True,
        True,
        True,
    ]
    with Graph().snapshot() as found:
        assert {text[e.start : e.end] for f in found.facts() for e in f.evidence} == {TEXT[:40], TEXT[41:]}


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (says(None, refusal="I cannot help."), "the model refused: I cannot help."),
        (says(None, "content_filter"), "the model refused: content_filter"),
        (says("Sorry, no."), "nothing could be read in the model's reply: 'Sorry, no.'"),
        (says(""), "reply was empty"),
        (says('{"facts": [{"subject": "Mi', "length"), "cut off before its first whole fact"),
        (error(400, "too many tokens"), "HTTP 400: too many tokens"),
        (error(503, "loading"), "failed 6 times: HTTP 503: loading"),
        (Response(200, "<html>a login page</html>"), "the request failed"),
        (Response(200, {"choices": []}), "the request failed"),
        (None, "failed 6 times"),
    ],
)
def test_a_document_without_an_answer_fails_alone_and_is_tried_again(server, response, reason):
    server.reply = lambda text: response if "Note 1" in text else says(REPLY)
    report = build(server.extractor, texts(3))
    [failure] = report.failures
    assert (failure.id, report.extracted) == ("d1", 2) and reason in failure.reason
    server.reply = lambda text: says(REPLY)
    report = build(server.extractor, texts(3))
    assert (report.extracted, report.unchanged, report.failures) == (1, 2, [])


def test_the_whole_items_of_a_cut_off_reply_are_kept(server, cli):
    written = json.dumps(REPLY)
    server.reply = lambda text: says(written[: written.index("1991") + 2], "length")
    Path("talven.txt").write_text(TEXT)
    ran = cli("build", "talven.txt", "--extractor", server.extractor)
    assert (ran.status, edges(Graph())) == (0, {("Mira Talven", "BORN_IN", "Corvale", "1954")})
    assert "Cut off: 1 reply." in ran.err


@pytest.mark.parametrize("as_date", [False, True])
def test_a_rate_limit_holds_for_as_long_as_the_server_asks(server, as_date):
    def reply(text):
        if len(server.requests) > 1:
            return says(REPLY)
        return error(429, retry_after=formatdate(time.time() + 1.4, usegmt=True) if as_date else "0.4")

    server.reply = reply
    assert build(server.extractor).extracted == 1
    first, second = server.requests
    assert second.arrived - first.arrived >= 0.39


def test_no_more_requests_are_in_flight_than_allowed(server, monkeypatch):
    monkeypatch.setenv("KGBUILDER_LLM_CONCURRENCY", "3")
    together, places = threading.Barrier(3, timeout=30), threading.Semaphore(3)

    def reply(text):
        if not places.acquire(blocking=False):
            return error(400, "too many at once")
        together.wait()
        time.sleep(0.05)
        places.release()
        return says(REPLY)

    server.reply = reply
    assert (build(server.extractor, texts(9)).extracted, len(server.requests)) == (9, 9)


def test_a_silent_server_is_asked_twice(server, monkeypatch):
    monkeypatch.setenv("KGBUILDER_LLM_TIMEOUT", "0.2")
    server.reply = lambda text: server.ending.wait() and None
    [failure] = build(server.extractor).failures
    assert "failed 2 times: no reply within 0.2 s" in failure.reason


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401), "did not accept the API key"),
        (error(404, "no model m"), "no such model or address .*no model m"),
        (error(429, code="insufficient_quota"), "quota is used up"),
        (error(429, retry_after="3600"), "pause of 60 minutes"),
        (error(500), "keeps failing: HTTP 500"),
    ],
)
def test_a_server_that_cannot_be_used_stops_the_build(server, monkeypatch, response, message):
    monkeypatch.setenv("KGBUILDER_LLM_RETRIES", "0")
    server.reply = lambda text: response
    with pytest.raises(KgbuilderError, match=message):
        build(server.extractor, texts(60))
    assert len(server.requests) <= 16


def test_replies_that_came_before_the_stop_are_kept(server, monkeypatch):
    monkeypatch.setenv("KGBUILDER_LLM_CONCURRENCY", "1")
    server.reply = in_turn(says(REPLY), says(REPLY), error(402))
    report = build(server.extractor, texts(5))
    assert (report.extracted, len(report.failures), len(server.requests)) == (2, 3, 3)


def test_an_address_without_a_server_is_named():
    with Server() as gone:
        pass
    with pytest.raises(KgbuilderError, match=rf"127.0.0.1:{gone.server_port}: no server answers there"):
        build(gone.extractor)


def test_the_key_is_in_no_message_log_or_file(server, cli, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("KGBUILDER_LLM_CONCURRENCY", "1")
    caplog.set_level(logging.DEBUG)
    echoes = [error(400, "x" * 215 + KEY), says(f"Your key is {KEY}"), says(None, refusal=KEY)]
    server.reply = in_turn(
        *echoes, says({"facts": [{**BORN, "relation": f"P0 {KEY}"}]}), error(401, KEY[:12])
    )
    Path("texts.jsonl").write_text("\n".join(map(json.dumps, texts(5))))
    runs = [cli("build", "texts.jsonl", "--extractor", server.extractor) for _ in range(2)]
    assert [ran.status for ran in runs] == [3, 1]
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    Graph().export("graph.jsonl")
    files = [path.read_bytes().decode("latin-1") for path in Path().rglob("*") if path.is_file()]
    shown = str([runs, cli("status"), caplog.text, choose_extractor(server.extractor), files])
    assert "made-up" not in shown and "MADE_UP" not in shown


def test_a_text_goes_only_to_the_server_that_was_named(server):
    """In a process of its own, since traces are sent in the background and at the exit."""
    Path("talven.txt").write_text(TEXT)
    with Server() as other:
        server.reply = in_turn(error(503), Response(307, "", {"Location": f"{other.url}/chat/completions"}))
        elsewhere = (
            "LANGSMITH_ENDPOINT",
            "LANGSMITH_GATEWAY",
            "OPENAI_BASE_URL",
            "http_proxy",
            "OPENAI_PROXY",
        )
        variables = {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "tracing-key", "no_proxy": ""}
        ran = subprocess.run(
            [sys.executable, "-m", "kgbuilder", "build", "talven.txt", "--extractor", server.extractor],
            env=os.environ | dict.fromkeys(elsewhere, other.url) | variables,
            capture_output=True,
            text=True,
        )
    assert ran.returncode == 1 and "it redirects elsewhere" in ran.stderr
    assert (len(server.requests), other.requests) == (2, [])
    assert "tracing-key" not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("name", "variables", "message"),
    [
        ("openai:m", {}, "needs a server"),
        ("openai:", {}, "needs the name of a model"),
        ("local:", {}, "needs the name or the folder"),
        ("openai:m@localhost:8000/v1", {}, "must be of the form"),
        ("openai:m@http://me:hunter2@localhost/v1", {}, "no password or query"),
        ("openai:m", {"OPENAI_BASE_URL": "http://localhost/v1?key=hunter2"}, "no password or query"),
        ("opnai:m@http://me:hunter2@localhost", {}, "unknown extractor 'opnai:m'"),
        ("openai:m@http://localhost", {"OPENAI_API_KEY": "hunter2\nx"}, "characters that no key has"),
        ("openai:m@http://localhost", {"KGBUILDER_LLM_CONCURRENCY": "0"}, "concurrency must be from 1"),
        ("openai:m@http://localhost", {"KGBUILDER_LLM_TIMEOUT": "soon"}, "must be a number"),
        ("openai:m@http://localhost", {"KGBUILDER_LLM_OPTIONS": "[1]"}, "must be a JSON object"),
        ("triples+openai:m@http://localhost", {}, "unknown prompt 'triples'"),
        (42, {}, "not a LangChain chat model"),
    ],
)
def test_a_wrong_choice_is_refused_before_anything_is_sent(monkeypatch, name, variables, message):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(UsageError, match=message) as raised:
        choose_extractor(name)
    assert "hunter2" not in str(raised.value)


def test_a_langchain_model_without_structured_output_stays_in_this_process(caplog):
    model = FakeListChatModel(responses=[f"Here you are:\n```json\n{json.dumps(REPLY)}\n```"])
    build(model, workers=2)
    assert edges(Graph()) == EDGES and "runs in this process" in caplog.text


def test_a_langchain_model_may_answer_with_a_tool_call(server):
    class ByTools(ChatOpenAI):
        def with_structured_output(self, schema, **options):
            return super().with_structured_output(schema, method="function_calling", **options)

    call = {"id": "1", "type": "function", "function": {"name": "facts", "arguments": json.dumps(REPLY)}}
    server.reply = lambda text: says(None, "tool_calls", tool_calls=[call])
    build(ByTools(model="m", base_url=server.url, api_key=KEY))
    assert edges(Graph()) == EDGES


def test_a_langchain_model_without_a_time_out_gets_one():
    slow = FakeListChatModel(responses=["{}"], sleep=30)
    [failure] = build(chat_extractor(slow, timeout=0.05)).failures
    assert "no reply within 0.05 s" in failure.reason


def test_the_profile_prompt_fills_a_persons_profile(server):
    profile = {
        "name": "Mira Talven",
        "gender": "female",
        "birthplace": [{"value": "Corvale", "relation": "born in"}],
        "date_of_birth": "1954",
        "domain": ["astronaut"],
    }
    server.reply = lambda text: says(profile)
    report = build(f"profile+{server.extractor}")
    fields = Graph().person("Mira Talven").fields
    found = [
        [each.value for each in fields[name]] for name in ("gender", "birthplace", "date_of_birth", "domain")
    ]
    assert (found, report.dropped) == ([["female"], ["Corvale"], ["1954"], []], {"not in the text": 1})
    assert len(server.requests[0].body["response_format"]["json_schema"]["schema"]["required"]) == 14


def test_the_quadruples_prompt_lists_the_encoders_entities(server):
    server.reply = lambda text: says("<Mira Talven, born in, Corvale, 1954>, <Orbix, employer, 1991>")
    report = build(f"quadruples+{server.extractor}")
    assert "Entities: Mira Talven; Corvale; Orbix\nTimes: 1954; 1991" in server.requests[0].prompt
    assert (edges(Graph()), report.dropped) == (
        {("Mira Talven", "BORN_IN", "Corvale", "1954")},
        {"incomplete": 1},
    )


def test_a_name_or_label_with_odd_signs_stays_data(server):
    name = '=Orbix "<script>"\\'
    labels = ["WORKED_FOR", "", "`", "x" * 300]
    server.reply = lambda text: says({"facts": [fact("Mira Talven", label, name) for label in labels]})
    report = build(server.extractor, [{"text": f"Mira Talven joined {name} once."}])
    assert (edges(Graph()), report.dropped) == (
        {("Mira Talven", "WORKED_FOR", name, None)},
        {"incomplete": 3},
    )


def test_the_manuals_example_runs(server):
    server.reply = lambda text: says(REPLY)
    [example] = blocks("generative.md", "python")
    Path("texts").mkdir()
    Path("texts/talven.txt").write_text(TEXT)
    exec(example.replace("http://localhost:8000/v1", server.url), {})
    assert edges(Graph()) == EDGES
