import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.pairs.context import with_context
from kgbuilder.extract.pairs.glosses import WordNet, load_wordnet
from kgbuilder.extract.pairs.wikidata import Wikidata
from tests.pairs.corpus import pair

ODD_NAME = 'x" } \\ #\n'
TRIPLES = r"""
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
wd:Q90 rdfs:label "Lyon"@en ; wdt:P17 wd:Q2 ; wdt:P31 wd:Q1 .
wd:Q100 rdfs:label "Lyon"@en ; wdt:P31 wd:Q3 .
wd:Q7 rdfs:label "x\" } \\ #\n"@en ; wdt:P31 wd:Q3 .
wd:Q1 rdfs:label "city"@en, "ville"@fr . wd:Q2 rdfs:label "France"@en . wd:Q3 rdfs:label "ship"@en .
"""
LYON = ["instance of city", "country France"]


class Endpoint(BaseHTTPRequestHandler):
    """A real SPARQL engine, which first plays the mishaps in the server's list."""

    def do_POST(self):
        query = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"][0]
        self.server.queries.append(query)
        mishap = self.server.mishaps.pop(0) if self.server.mishaps else None
        if mishap == "slow":
            self.server.over.wait()
            return
        self.send_response(mishap if isinstance(mishap, int) else 200)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        if isinstance(mishap, bytes):
            self.wfile.write(mishap)
        elif mishap is None:
            self.wfile.write(self.server.store.query(query).serialize(format=QueryResultsFormat.JSON))

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.store, server.queries, server.mishaps, server.over = Store(), [], [], threading.Event()
        server.store.load(TRIPLES, RdfFormat.TURTLE)
        server.url = f"http://127.0.0.1:{server.server_port}/sparql?key=secret"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.over.set()
        server.shutdown()


def test_facts_and_their_absence_are_asked_for_once(endpoint):
    for _ in range(2):
        facts = Wikidata(endpoint.url).facts(["Lyon", "Nowhere", ODD_NAME])
        assert facts == {"Lyon": LYON, "Nowhere": [], ODD_NAME: ["instance of ship"]}
    assert len(endpoint.queries) == 1


@pytest.mark.parametrize("mishaps", [[429, 429], [503], ["slow"]])
def test_a_passing_mishap_is_tried_again(endpoint, mishaps):
    endpoint.mishaps += mishaps
    assert Wikidata(endpoint.url, seconds=1, pause=0).facts(["Lyon"]) == {"Lyon": LYON}


@pytest.mark.parametrize(
    ("mishaps", "message"),
    [
        ([429] * 5, "rate limit"),
        (["slow"] * 2, "did not answer in time"),
        ([b""], "empty"),
        ([b"<html>"], "no SPARQL result"),
        ([307], "status 307"),
    ],
)
def test_a_lasting_one_is_an_error_and_is_not_cached(endpoint, caplog, mishaps, message):
    endpoint.mishaps += mishaps
    with pytest.raises(KgbuilderError, match=message) as raised:
        Wikidata(endpoint.url, seconds=0.3 if "slow" in mishaps else 30, pause=0).facts(["Lyon"])
    assert "secret" not in str(raised.value)
    endpoint.mishaps.clear()
    assert Wikidata(endpoint.url).facts(["Lyon"]) == {"Lyon": LYON}


def test_a_model_with_all_background_contacts_only_an_endpoint_that_is_named(
    cli, endpoint, training, unseen, tmp_path, monkeypatch
):
    monkeypatch.delenv("KGBUILDER_SPARQL", raising=False)
    out = tmp_path / "model"
    options = ["--base", "sentence-transformers/all-MiniLM-L6-v2", "--glosses", "--context", "--steps", 1]
    ran = cli("train", unseen, "--method", "pair-encoder", *options, "--sparql", endpoint.url, "--out", out)
    assert ran.status == 0, ran.err
    assert any('"Lyon"@en' in query for query in endpoint.queries)
    assert not any(b"secret" in file.read_bytes() for file in out.iterdir())
    for command in ("evaluate", "build"):
        ran = cli(command, unseen, "--extractor", out, "--graph", tmp_path / "kg")
        assert (ran.status, "KGBUILDER_SPARQL" in ran.err) == (2, True)
    assert (
        cli("evaluate", unseen, "--extractor", out, "--sparql", endpoint.url, "-f", "json").json["pairs"]
        == 24
    )


def test_glosses(tmp_path):
    try:
        wordnet = load_wordnet()
    except KgbuilderError:
        pytest.skip("WordNet is not installed")
    assert wordnet.gloss("companies") == "an institution created to conduct business"
    assert "rodents" in wordnet.gloss("tiny mice")
    assert wordnet.gloss("Ada Marsh") is None
    with pytest.raises(KgbuilderError, match="install Debian's wordnet-base"):
        WordNet(tmp_path)


def test_context_comes_from_the_pairs_own_sentences_or_else_from_neighbours():
    born, other, *_, lone, near, far = pairs = [
        pair("|Ivo Lenn| was born in |Lyon| in 1901."),
        pair("|Lyon| is where |Ivo Lenn| was born."),
        pair("|Ivo Lenn| sold old bicycles near |Lyon|."),
        pair("A film about |Ivo Lenn| was shown in |Lyon|."),
        pair("The |storm| caused a |flood| in the valley."),
        pair("The |rain| caused a |landslide| in the valley."),
        pair("|Ada| likes |tea|."),
    ]
    context = {each.text: each.context for each in with_context(pairs, top_k=1)}
    assert (context[born.text], context[lone.text], context[far.text]) == ((other,), (near,), ())
    assert with_context([born, born], top_k=1) == [born, born]
