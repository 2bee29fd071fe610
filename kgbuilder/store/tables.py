"""The tables of graph.sqlite. docs/storage.md explains them."""

APPLICATION_ID = 0x4B474231  # "KGB1"
FORMAT = 1  # raise it, and migrate, when a table of the record changes, or a derived one that readers use
DERIVATION = 1  # raise it when the same record would give another graph: the next writer derives it anew

# A document's row is NEW until it is fused, and OLD from its edit or removal until it is retracted. Readers
# see the LIVE and OLD rows, which are the ones that the graph stands on.
LIVE, NEW, OLD = range(3)

RECORD = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE documents (
    id TEXT NOT NULL, state INTEGER NOT NULL, input TEXT NOT NULL, extractor TEXT NOT NULL,
    origin TEXT, details TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (id, state));
CREATE INDEX documents_by_input ON documents (extractor, input);
CREATE INDEX documents_waiting ON documents (state, id) WHERE state != {LIVE};
CREATE TABLE extractions (
    input TEXT NOT NULL, extractor TEXT NOT NULL, body BLOB NOT NULL, UNIQUE (input, extractor));
CREATE TABLE orphans (input TEXT, extractor TEXT, PRIMARY KEY (input, extractor)) WITHOUT ROWID;
CREATE TABLE failures (id TEXT PRIMARY KEY, reason TEXT NOT NULL, origin TEXT) WITHOUT ROWID;
"""
RECORD_TABLES = ("meta", "documents", "extractions", "orphans", "failures")

# They cover what it takes to count and page the facts of a much-linked entity. Release 0.1.0 made them
# without shape and time; those serve too, more slowly, until the next writer replaces them.
END_INDEXES = {
    name: f"CREATE INDEX {name} ON facts {columns}"
    for name, columns in (
        ("facts_by_subject", "(subject, on_node, shape, time) WHERE rank = 0"),
        ("facts_by_object", "(object, shape, time) WHERE rank = 0 AND object != ''"),
    )
}

DERIVED = f"""
CREATE TABLE revisions (number INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE removed (revision INTEGER, id TEXT, PRIMARY KEY (revision, id)) WITHOUT ROWID;
CREATE TABLE readings (document TEXT NOT NULL UNIQUE, date TEXT, placement BLOB NOT NULL, body BLOB NOT NULL);
CREATE TABLE applied (
    correction TEXT, selector INTEGER, document TEXT, PRIMARY KEY (correction, selector, document)
) WITHOUT ROWID;

CREATE TABLE forms (
    number INTEGER PRIMARY KEY, key TEXT NOT NULL, body BLOB NOT NULL, alignment BLOB, verdict BLOB);
CREATE INDEX forms_by_key ON forms (key);
CREATE TABLE links (key TEXT, form INTEGER, PRIMARY KEY (key, form)) WITHOUT ROWID;
CREATE TABLE offers (key TEXT, entity TEXT, form INTEGER, PRIMARY KEY (key, entity, form)) WITHOUT ROWID;
CREATE TABLE seekers (key TEXT, form INTEGER, PRIMARY KEY (key, form)) WITHOUT ROWID;
CREATE TABLE referents (form INTEGER, document TEXT, PRIMARY KEY (form, document)) WITHOUT ROWID;
CREATE TABLE clues (entity TEXT, clue TEXT, uses INTEGER NOT NULL, PRIMARY KEY (entity, clue)) WITHOUT ROWID;
CREATE TABLE doubts (
    entity TEXT, clue TEXT, document TEXT, PRIMARY KEY (entity, clue, document)) WITHOUT ROWID;
CREATE INDEX doubts_by_document ON doubts (document);
CREATE TABLE watched (entity TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE entities (id TEXT PRIMARY KEY, type TEXT NOT NULL, revision INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX entities_by_revision ON entities (revision);
CREATE TABLE types (name TEXT PRIMARY KEY, entities INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE names (
    entity TEXT, text TEXT, rank INTEGER, id TEXT NOT NULL, uses INTEGER NOT NULL,
    PRIMARY KEY (entity, text, rank)) WITHOUT ROWID;
CREATE INDEX names_by_id ON names (id);
CREATE TABLE mentions (
    entity TEXT, document TEXT, party INTEGER, body BLOB NOT NULL, PRIMARY KEY (entity, document, party)
) WITHOUT ROWID;

CREATE TABLE shapes (
    number INTEGER PRIMARY KEY, subject_type TEXT NOT NULL, relation TEXT NOT NULL, object_type TEXT NOT NULL,
    facts INTEGER NOT NULL);
CREATE TABLE facts (
    topic INTEGER, tail TEXT, rank INTEGER, variant TEXT NOT NULL, shape INTEGER NOT NULL,
    subject TEXT NOT NULL, object TEXT NOT NULL, own_value TEXT NOT NULL, own_time TEXT NOT NULL,
    value TEXT NOT NULL, time TEXT NOT NULL, conflict INTEGER NOT NULL, on_node INTEGER NOT NULL,
    revision INTEGER NOT NULL, PRIMARY KEY (topic, tail, rank)) WITHOUT ROWID;
{"; ".join(END_INDEXES.values())};
CREATE INDEX facts_by_revision ON facts (revision) WHERE rank = 0;
CREATE INDEX facts_in_conflict ON facts (conflict) WHERE rank = 0 AND conflict = 1;
CREATE TABLE evidence (
    topic INTEGER, variant TEXT, document TEXT, claim INTEGER, confidence REAL NOT NULL, date TEXT NOT NULL,
    body BLOB NOT NULL, PRIMARY KEY (topic, variant, document, claim)) WITHOUT ROWID;
"""
