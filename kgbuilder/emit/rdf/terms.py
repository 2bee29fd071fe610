"""IRIs and literals in Turtle syntax, from which the other syntaxes are made."""

import re
from functools import lru_cache
from json.encoder import encode_basestring
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgbuilder.errors import UsageError

DEFAULT_BASE_IRI = "https://example.org/kg/"

_OWN_FOLDERS = {
    "kg": "ontology",
    "type": "type",
    "rel": "relation",
    "shape": "shape",
    "entity": "entity",
    "fact": "fact",
    "evidence": "evidence",
    "document": "document",
    "when": "time",
}
_STANDARD = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sh": "http://www.w3.org/ns/shacl#",
    "time": "http://www.w3.org/2006/time#",
    "prov": "http://www.w3.org/ns/prov#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "schema": "https://schema.org/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "edtf": "http://id.loc.gov/datatypes/edtf/",
}

_LANGUAGE_BY_SCRIPT = (
    ("ja", re.compile("[\u3041-\u3096\u30a1-\u30fa]")),
    ("ko", re.compile("[\uac00-\ud7a3]")),
    ("zh", re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")),
    ("en", re.compile("[A-Za-z]")),
)
_XSD_DATE_TYPES = (
    ("gYear", re.compile(r"-?\d{4}")),
    ("gYearMonth", re.compile(r"-?\d{4}-(0\d|1[0-2])")),
    # A day before year 1 stays EDTF: rdflib and pySHACL reject it as an xsd:date.
    ("date", re.compile(r"(?!0000)\d{4}-\d\d-\d\d")),
)

# Every escape that JSON writes means the same in Turtle.
string = encode_basestring


def base_of(base_iri: str | None) -> str:
    """The checked base IRI, ending in a separator."""
    base = DEFAULT_BASE_IRI if base_iri is None else base_iri
    base = base if base.endswith(("/", "#", ":")) else base + "/"
    if not _is_iri(base):
        raise UsageError(f"the base IRI must be absolute, like {DEFAULT_BASE_IRI}, not {base_iri!r}")
    return base


def namespaces(base: str) -> dict[str, str]:
    return {prefix: f"{base}{folder}/" for prefix, folder in _OWN_FOLDERS.items()} | _STANDARD


def prefix_lines(base: str) -> str:
    return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in namespaces(base).items()) + "\n"


@lru_cache(maxsize=4096)
def local(name: str) -> str:
    """Any text as the part after a prefix. Distinct texts stay distinct."""
    return re.sub(r"^[-.]|\.$|~", lambda match: f"%{ord(match[0]):02X}", quote(name, safe=""))


def outside_iri(text: str) -> str | None:
    """An address that a user gave, as a term; None if it is no absolute IRI."""
    iri = re.sub(r'[\x00-\x1f\x7f-\x9f\s<>"{}|^`\\]', lambda match: quote(match[0]), text.strip())
    is_abbreviated = iri.partition(":")[0] in _OWN_FOLDERS | _STANDARD
    return f"<{iri}>" if _is_iri(iri) and not is_abbreviated else None


def label(name: str) -> str:
    """A name, tagged with the language that its script suggests."""
    language = next((tag for tag, script in _LANGUAGE_BY_SCRIPT if script.search(name)), "und")
    return f"{string(name)}@{language}"


@lru_cache(maxsize=4096)
def date_literal(edtf: str) -> str:
    xsd_type = xsd_date_type(edtf)
    return f'"{edtf}"^^xsd:{xsd_type}' if xsd_type else f"{string(edtf)}^^edtf:EDTF"


def xsd_date_type(edtf: str) -> str | None:
    """The XSD type that has this date's precision, if there is one."""
    return next((name for name, form in _XSD_DATE_TYPES if form.fullmatch(edtf)), None)


def describe(subject: str, properties: list[str]) -> str:
    """One Turtle block, from its "predicate object" pairs."""
    return subject + " " + " ;\n  ".join(properties) + " .\n"


def _is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True
