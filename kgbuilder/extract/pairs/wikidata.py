"""What Wikidata says of a name, from the SPARQL endpoint that the user names. Answers are kept on disk."""

import hashlib
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import urllib3
from pyoxigraph import Literal

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.encoder.spec import cached_folder

ENDPOINT_VARIABLE = "KGBUILDER_SPARQL"

# In the order in which they are told to the model.
_PROPERTIES = {
    "P31": "instance of",
    "P279": "subclass of",
    "P106": "occupation",
    "P361": "part of",
    "P527": "has part",
    "P17": "country",
}
_FACTS_A_NAME = 3
_NAMES_A_QUERY = 25
_LONGEST_NAME = 250  # characters
_LARGEST_REPLY = 32 << 20
_QUERY = """
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
SELECT ?name ?item ?property ?value WHERE {{
  VALUES ?name {{ {names} }}
  ?item rdfs:label ?name .
  VALUES ?property {{ {properties} }}
  ?item ?property ?thing .
  ?thing rdfs:label ?value .
  FILTER(LANG(?value) = "en")
}}"""


def named_endpoint(given: str | None = None) -> str:
    if not (endpoint := given or os.environ.get(ENDPOINT_VARIABLE)):
        raise UsageError(
            f"this classifier was trained with Wikidata facts: name a SPARQL endpoint in {ENDPOINT_VARIABLE}"
        )
    if not endpoint.startswith(("http://", "https://")):
        raise UsageError("the SPARQL endpoint must be an address that starts with http:// or https://")
    return endpoint


class Wikidata:
    def __init__(self, endpoint: str | None, *, seconds: float = 65.0, pause: float = 1.0) -> None:
        """`seconds` is the wait for a reply. `pause` is that before a new try, and doubles each time."""
        self._endpoint = named_endpoint(endpoint)
        retries = urllib3.Retry(
            total=4,
            read=1,
            redirect=False,  # names go only where the user said
            allowed_methods=None,
            status_forcelist=(429, 502, 503, 504),
            backoff_factor=pause,
            retry_after_max=300,
            raise_on_status=False,
        )
        self._pool = urllib3.PoolManager(retries=retries, timeout=seconds)
        self._cache_name = hashlib.sha256(self._endpoint.encode()).hexdigest()[:16]

    def facts(self, names: Sequence[str]) -> dict[str, list[str]]:
        """A failure is an error and is not kept, so that no name goes without its facts unnoticed."""
        path = cached_folder("wikidata-1", lambda _: None) / f"{self._cache_name}.sqlite"
        try:
            with closing(sqlite3.connect(path, timeout=60)) as cache:
                return self._through(cache, [name for name in names if len(name) <= _LONGEST_NAME])
        except sqlite3.Error as error:
            raise KgbuilderError(f"cannot use the cache {path} ({error}): delete it") from error

    def _through(self, cache: sqlite3.Connection, names: Sequence[str]) -> dict[str, list[str]]:
        cache.execute("CREATE TABLE IF NOT EXISTS answers (name TEXT PRIMARY KEY, facts TEXT)")
        kept = (cache.execute("SELECT * FROM answers WHERE name = ?", [name]).fetchone() for name in names)
        found = {name: json.loads(facts) for name, facts in filter(None, kept)}
        missing = [name for name in names if name not in found]
        for start in range(0, len(missing), _NAMES_A_QUERY):
            answers = self._ask(missing[start : start + _NAMES_A_QUERY])
            with cache:
                rows = [(name, json.dumps(facts)) for name, facts in answers.items()]
                cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            found |= answers
        return found

    def _ask(self, names: Sequence[str]) -> dict[str, list[str]]:
        query = _QUERY.format(
            names=" ".join(str(Literal(name, language="en")) for name in names),
            properties=" ".join(f"wdt:{each}" for each in _PROPERTIES),
        )
        reply = self._post(query)
        items: dict[str, dict[str, set[tuple[int, str]]]] = defaultdict(lambda: defaultdict(set))
        try:
            for row in json.loads(reply)["results"]["bindings"]:
                rank = list(_PROPERTIES).index(row["property"]["value"].rpartition("/")[2])
                items[row["name"]["value"]][row["item"]["value"]].add((rank, row["value"]["value"]))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise self._failure("its reply is " + ("no SPARQL result" if reply else "empty")) from None
        return {name: _of_oldest(items[name]) for name in names}

    def _post(self, query: str) -> bytes:
        headers = {
            "Accept": "application/sparql-results+json",
            "User-Agent": f"kgbuilder/{version('kgbuilder')}",
        }
        form: dict[str, Any] = {"fields": {"query": query}, "encode_multipart": False}
        try:
            with self._pool.request(
                "POST", self._endpoint, headers=headers, redirect=False, preload_content=False, **form
            ) as response:
                if response.status != 200:
                    limited = ", a rate limit: try again later" * (response.status == 429)
                    raise self._failure(f"it answered with status {response.status}{limited}")
                reply = response.read(_LARGEST_REPLY + 1)
        except urllib3.exceptions.HTTPError as error:
            is_slow = isinstance(getattr(error, "reason", error), urllib3.exceptions.ReadTimeoutError)
            raise self._failure("it did not answer in time" if is_slow else "it cannot be reached") from None
        if len(reply) > _LARGEST_REPLY:
            raise self._failure(f"its reply is over the limit of {_LARGEST_REPLY >> 20} MiB")
        return reply

    def _failure(self, cause: str) -> KgbuilderError:
        host = urlsplit(self._endpoint).netloc.rpartition("@")[2]  # the rest may hold a key
        return KgbuilderError(f"cannot get facts from the SPARQL endpoint at {host}: {cause}")


def _of_oldest(items: dict[str, set[tuple[int, str]]]) -> list[str]:
    """Of the items that share a name, the one with the lowest number is as a rule the best known."""
    oldest = min(items, key=lambda item: (len(item), item), default=None)
    labels = list(_PROPERTIES.values())
    facts = sorted(items[oldest]) if oldest else []
    return [f"{labels[rank]} {value}" for rank, value in facts[:_FACTS_A_NAME]]
