"""Labels as people write them, and names that are safe in a query."""

import re
import unicodedata
from collections.abc import Iterable

from kgbuilder.errors import KgbuilderError

MAX_NAME_LENGTH = 200

# LadybugDB cannot parse these as a bare table or property name. Neo4j takes any word as a label.
_RESERVED_WORDS = """
    ACYCLIC ALL AND ANY ASC ASCENDING CASE CAST COLUMN COMMIT_SKIP_CHECKPOINT CREATE CSR DBTYPE DEFAULT DESC
    DESCENDING DISTINCT ELSE END ENDS EXISTS FALSE FOR GLOB GROUP HEADERS HINT IN INDEX INSTALL JOIN MACRO
    MULTI_JOIN NONE NOT NULL ON ONLY OPTIONAL OPTIONS OR ORDER PRIMARY PROFILE ROLLBACK_SKIP_CHECKPOINT
    SHORTEST SINGLE SORTED STARTS TABLE THEN TRAIL TRUE UNION UNWIND WHEN WHERE WITH WSHORTEST XOR
"""
# Every node is an Entity in Neo4j, and Date is the schema's word for a date value.
RESERVED = frozenset([*_RESERVED_WORDS.split(), "ENTITY", "DATE"])

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def label_key(label: str) -> str:
    """`hasSpouse`, `has_spouse` and `Has spouse` all give `has spouse`."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", label)).casefold()
    # Combining marks are letters' parts in Indic and Thai words, though not `\w`.
    kept = (c if c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") else " " for c in spaced)
    return " ".join("".join(kept).split())


def is_plain_name(name: str) -> bool:
    """Whether `name` can stand unquoted as a label or type in both Neo4j and LadybugDB."""
    return (
        name.isidentifier()
        and name[0].isalpha()
        and len(name) <= MAX_NAME_LENGTH
        and name.upper() not in RESERVED
    )


def own_relation_name(label: str, taken: Iterable[str] = ()) -> str:
    """An unknown label in UPPER_SNAKE_CASE, led by HAS_ where it would be a keyword or a `taken` name."""
    words = ("".join(c for c in word if f"_{c}".isidentifier()) for word in label_key(label).upper().split())
    name = "_".join(filter(None, words))
    if not any(map(str.isalnum, name)):
        raise KgbuilderError(f"the relation label {label[:60]!r} has no letters or digits")
    unavailable = {other.upper() for other in taken}
    while not is_plain_name(name) or name in unavailable:
        name = f"HAS_{name}"
        if len(name) > MAX_NAME_LENGTH:
            raise KgbuilderError(f"the relation label {label[:60]!r} is over {MAX_NAME_LENGTH} characters")
    return name
