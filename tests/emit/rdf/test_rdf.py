import json
import random
import re
from pathlib import Path

import pyoxigraph
import pyshacl
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, SKOS, Literal, Namespace, URIRef
from rdflib.namespace import DC, PROV

from benchmarks.corpus import records
from kgbuilder.emit.rdf import entity_rdf
from tests.small_world import SENTENCE, SOURCE, fact, graph_of, small_world

# rdflib's parsers use parts of it that it has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

BASE = "https://example.org/kg/"
KG, REL, TYPE = (Namespace(f"{BASE}{folder}/") for folder in ("ontology", "relation", "type"))
SDO = Namespace("https://schema.org/")
TIME, XSD = Namespace(str(rdflib.TIME)), Namespace(str(rdflib.XSD))
WDT = Namespace("http://www.wikidata.org/prop/direct/")
EDTF = URIRef("http://id.loc.gov/datatypes/edtf/EDTF")
SYNTAXES = ("ttl", "nt", "nq", "jsonld")
MANUAL = (Path(__file__).parents[3] / "docs" / "rdf.md").read_text(encoding="utf-8")
PREFIXES = re.search(r"```sparql\n(PREFIX.*?)```", MANUAL, re.DOTALL)[1]
TWINS = re.findall(r"### (.*)\n\n```sparql\n([^`]*)```\n```cypher\n([^`]*)```", MANUAL)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="module")
def triples(world):
    return world.to_rdflib()


def named(triples, name, language="en"):
    return triples.value(None, RDFS.label, Literal(name, lang=language), any=False)


def statement(triples, subject, relation, object):
    [node] = triples.query(
        "SELECT ?fact { ?fact rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o }",
        initBindings={"s": named(triples, subject), "p": relation, "o": named(triples, object)},
    )
    return node[0]


def parsed(graph, path, format=None, **options):
    graph.export(path, format, **options)
    if path.suffix == ".nq":
        return rdflib.Dataset().parse(path).graph(URIRef(options.get("base_iri", BASE)))
    return rdflib.Graph().parse(path)


def violations(data, shapes):
    conforms, _, report = pyshacl.validate(data, shacl_graph=shapes)
    return "" if conforms else report


def test_all_syntaxes_hold_the_same_triples(world, triples, tmp_path):
    for syntax in SYNTAXES:
        assert set(parsed(world, tmp_path / f"out.{syntax}")) == set(triples), syntax
    assert not any(isinstance(term, rdflib.BNode) for triple in triples for term in triple)


def test_a_graph_of_many_chunks_is_whole_in_every_syntax(tmp_path):
    graph = graph_of(tmp_path / "kg", records(60))
    found = []
    for syntax in SYNTAXES:
        graph.export(tmp_path / f"out.{syntax}")
        found.append({quad.triple for quad in pyoxigraph.parse(path=tmp_path / f"out.{syntax}")})
    assert all(triples == found[0] for triples in found)
    with graph.snapshot() as snapshot:
        assert (
            sum(triple.predicate.value == str(RDF.subject) for triple in found[0]) == snapshot.counts().facts
        )


def test_a_fact_is_a_direct_triple_and_a_dated_sourced_statement(triples):
    assert (named(triples, "Mira Talven"), REL.WORKED_FOR, named(triples, "Orbix")) in triples
    node = statement(triples, "Mira Talven", REL.WORKED_FOR, "Orbix")
    assert triples.value(node, KG.confidence).value == 1
    assert triples.value(node, KG.wikidata) == WDT.P108
    interval = triples.value(node, TIME.hasTime)
    assert list(triples.objects(interval, TIME.hasBeginning / TIME.inXSDgYear)) == [
        Literal("1991", datatype=XSD.gYear)
    ]
    assert triples.value(interval, TIME.hasEnd) is triples.value(interval, KG.yearTo) is None
    assert list(triples.objects(node, PROV.wasDerivedFrom / PROV.value)) == [Literal(SENTENCE)]
    documents = set(triples.objects(node, PROV.wasDerivedFrom / PROV.wasQuotedFrom))
    talven = URIRef(f"{BASE}document/talven")
    assert documents == {talven, URIRef(f"{BASE}document/notes%2Forbix%20%28old%29.txt")}
    assert triples.value(talven, DC.title) == Literal(SOURCE["title"])
    assert triples.value(talven, SDO.url) == URIRef("https://example.org/a%20life")
    assert json.loads(triples.value(talven, KG.source)) == SOURCE


def test_dates_have_the_type_of_their_precision(triples):
    dates = {(str(date), date.datatype) for date in triples.objects(None, REL.BIRTH_DATE | REL.DEATH_DATE)}
    assert dates == {
        ("1954-07-14", XSD.date),
        ("1920-03", XSD.gYearMonth),
        *((year, XSD.gYear) for year in ("1901", "1955", "1975")),
        ("-0039-03-15", EDTF),
    }
    founding = triples.value(statement(triples, "Gaius Verro", REL.FOUNDED, "Verran League"), TIME.hasTime)
    assert triples.value(founding, TIME.inXSDgYear) == Literal("-0043", datatype=XSD.gYear)
    assert triples.value(founding, KG.yearFrom) == Literal(-43)
    decade = triples.value(statement(triples, "Ivo Senn", REL.WORKED_FOR, "Orbix"), TIME.hasTime)
    assert [triples.value(decade, side).value for side in (KG.yearFrom, KG.yearTo)] == [2000, 2009]
    assert triples.value(decade, TIME.inXSDgYear) is None


def test_entities_have_tagged_names_and_their_other_identifiers(world, triples):
    mira = named(triples, "Mira Talven")
    assert set(triples.objects(mira, RDF.type)) == {TYPE.Person, SDO.Person}
    assert (named(triples, "周慎之", "zh"), SKOS.altLabel, Literal("伯言", lang="zh")) in triples
    with world.snapshot() as snapshot:
        [entity] = snapshot.find("Mira Talven")
    others = {URIRef(f"{BASE}entity/{other}") for other in entity.other_ids}
    assert others
    assert set(triples.objects(mira, OWL.sameAs)) == {URIRef("urn:isni:0001"), *others}


@pytest.mark.parametrize("base", ["https://data.example.net/x", "https://data.example.net/x#", "urn:mine:"])
def test_everything_moves_under_the_base_iri(world, triples, tmp_path, base):
    moved = parsed(world, tmp_path / "out.jsonld", base_iri=base)
    assert len(moved) == len(triples)
    assert all(subject.startswith(base) for subject in moved.subjects())


def test_the_ontology_ties_the_schema_to_schema_org_and_wikidata(world, triples, tmp_path):
    ontology = parsed(world, tmp_path / "ontology.ttl", "ontology")
    assert set(ontology.objects(REL.WORKED_FOR, RDFS.subPropertyOf)) == {SDO.worksFor, WDT.P108}
    assert set(ontology.objects(REL.FOUNDED, ~OWL.inverseOf / RDFS.subPropertyOf)) == {SDO.founder, WDT.P112}
    assert (REL.HAS_PARENT, SKOS.narrowMatch, WDT.P22) in ontology
    assert (REL.HAS_SPOUSE, RDF.type, OWL.SymmetricProperty) in ontology
    assert (TYPE.Person, RDFS.subClassOf, SDO.Person) in ontology
    used = {*triples.predicates(), *triples.objects(None, RDF.type)}
    assert {term for term in used if term.startswith(BASE)} <= set(ontology.subjects(RDF.type))


def test_an_export_conforms_and_the_shapes_catch_damage(world, triples, tmp_path):
    shapes = parsed(world, tmp_path / "shapes.ttl", "shapes")
    assert not violations(triples, shapes)
    damaged = rdflib.Graph() + triples
    damaged.add((named(triples, "Orbix"), REL.BORN_IN, named(triples, "Corvale")))
    damaged.add((named(triples, "Ada Rhee"), REL.DEATH_DATE, Literal("soon")))
    node = statement(triples, "Mira Talven", REL.WORKED_FOR, "Orbix")
    damaged.set((node, KG.confidence, Literal("1.5", datatype=XSD.decimal)))
    damaged.remove((node, PROV.wasDerivedFrom, None))
    report = violations(damaged, shapes)
    assert "Results (4)" in report
    assert all(words in report for words in ("BORN_IN", "soon", "MaxInclusive", "wasDerivedFrom"))


def test_a_graph_with_its_own_schema_and_unexpected_types_conforms(tmp_path):
    schema = tmp_path / "schema.toml"
    schema.write_text('[types.Document]\n[relations.SIGNED]\nsubject = ["Person"]\nobject = ["Document"]\n')
    record = {
        "entities": [{"name": "Orbix", "type": "Organization"}],
        "facts": [
            fact("Mira Talven", "signed", "The Charter", at="spring 2006"),
            fact("Orbix", "BORN_IN", "Corvale", at="[1964,1965]"),
            fact("Orbix", "资助", "The Charter", to="1 BC"),
            fact("Mira Talven", "gender", "non-binary"),
        ],
    }
    graph = graph_of(tmp_path / "kg", record, schema=schema)
    data = parsed(graph, tmp_path / "out.ttl")
    assert (named(data, "The Charter"), RDF.type, TYPE.Document) in data
    assert not violations(data, parsed(graph, tmp_path / "shapes.ttl", "shapes"))


def test_any_name_or_document_id_stays_data(tmp_path):
    rng = random.Random(0)
    pieces = [
        *"\"'\\<>`=.-~%#@^{}|/ \t\n\r\x01\x7f\x85\u2028é北😀",
        '"""',
        "\\u0060",
        "\\n",
        "<script>",
        " ;",
    ]

    def odd():
        return "".join(rng.choices(pieces, k=4))

    documents = [
        {
            "id": f"{odd()}{number}{odd()}",
            "source": {"title": odd(), "url": f"https://example.org/{odd()}"},
            "entities": [{"name": name, "type": "Organization", "same_as": [f"urn:{number}:{odd()}"]}],
            "facts": [fact(name, "owned by", "Orbix")],
        }
        for number in range(60)
        for name in [f"{odd()}N{number}{odd()}"]
    ]
    graph = graph_of(tmp_path / "kg", documents)
    with graph.snapshot() as snapshot:
        names = {entity.name for entity in snapshot.entities()}
        ids = {document.id for document in snapshot.documents()}
    assert len(ids) == 60 < len(names)
    for syntax in SYNTAXES:
        data = parsed(graph, tmp_path / f"out.{syntax}")
        assert {str(name) for name in data.objects(TYPE.Organization, ~RDF.type / RDFS.label)} == names - {
            "Orbix"
        }
        assert {str(name) for name in data.objects(KG.Document, ~RDF.type / DC.identifier)} == ids


def test_every_query_in_the_manual_has_a_twin():
    assert len(TWINS) == MANUAL.count("SELECT") > 0


@pytest.mark.parametrize(("sparql", "cypher"), [twin[1:] for twin in TWINS], ids=[twin[0] for twin in TWINS])
def test_the_manuals_sparql_agrees_with_its_cypher(world, triples, sparql, cypher):
    expected = [{key: str(value) for key, value in row.items()} for row in world.query(cypher)]
    assert expected
    rows = triples.query(PREFIXES + sparql, initNs={"none": BASE})
    assert [{key: str(value) for key, value in row.asdict().items()} for row in rows] == expected


@pytest.mark.parametrize("syntax", ["ttl", "jsonld"])
def test_one_entity_is_described_by_the_exports_own_triples(world, triples, syntax):
    with world.snapshot() as snapshot:
        (orbix,) = snapshot.find("Orbix")
        text = "".join(entity_rdf(snapshot, orbix.id, syntax))
    part = rdflib.Graph().parse(data=text, format=syntax.replace("jsonld", "json-ld"))
    node = named(triples, "Orbix")
    assert set(part) < set(triples)
    for pattern in ((node, None, None), (None, None, node)):
        assert set(part.triples(pattern)) == set(triples.triples(pattern))
    assert named(part, "Mira Talven")
