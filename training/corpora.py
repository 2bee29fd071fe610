"""Reads the labelled sets that the bundled adapters are trained on."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgbuilder.extract.encoder.spans import KIND_OF_TYPE, Kind
from kgbuilder.read.docred import docred_text
from kgbuilder.read.facts import Claim, claims_from
from kgbuilder.schema import Schema
from kgbuilder.train.encoder.examples import Coverage, Entity, Example, Fact
from kgbuilder.train.encoder.locating import (
    add_claims,
    add_denials,
    add_entities,
    time_places,
    with_given_names,
)
from kgbuilder.train.encoder.pieces import main_person

WRITTEN = Path(__file__).parent / "data"

_BIOGRAPHY_RELATIONS = """
    ALIAS GENDER ETHNICITY CITIZEN_OF ERA BIRTH_DATE DEATH_DATE BORN_IN DIED_IN NATIVE_OF OCCUPATION
    HELD_POSITION ACHIEVED CREATED WON_AWARD EDUCATED_AT WORKED_FOR MEMBER_OF FOUNDED PARTICIPATED_IN
    HAS_SPOUSE HAS_PARENT HAS_SIBLING HAS_RELATIVE HAS_STUDENT HAS_SUPERVISOR HAS_COLLEAGUE HAS_FRIEND
"""
BIOGRAPHY_RELATIONS = frozenset(_BIOGRAPHY_RELATIONS.split())
_WRITTEN_COVERAGE = Coverage(
    kinds=frozenset(Kind) - {Kind.TIME, Kind.NUMBER},
    labels=BIOGRAPHY_RELATIONS
    | {"LOCATED_IN", "PART_OF", "OWNED_BY", "INCEPTION", "DISSOLVED", "PUBLICATION_DATE"},
)
_DOCRED_KINDS = {
    "PER": Kind.PERSON,
    "ORG": Kind.ORGANIZATION,
    "LOC": Kind.PLACE,
    "MISC": Kind.THING,
    "NUM": Kind.NUMBER,
    "TIME": Kind.TIME,
}
_ROLES = {"at": "at", "from": "since", "to": "until"}
# DuIE's birthplaces and nationalities are left out: they follow other conventions than the biographies do.
_DUIE_PAIRS = """
    主演:P161 作者:P50 歌手:P175 导演:P57 出版社:P123 作词:P676 作曲:P86 编剧:P58 出品公司:P272 制片人:P162
    上映时间:P577 成立日期:P571 总部地点:P159 创始人:P112 董事长:P488 所在城市:P131 首都:P36 主角:P674
    丈夫:spouse 妻子:spouse 父亲:parent 母亲:parent 毕业院校:educated_at
"""
_DUIE_LABELS = dict(pair.split(":") for pair in _DUIE_PAIRS.split())
_DUIE_PER_LABEL = 200

Record = Mapping[str, Any]


def load_corpora(data: Path, schema: Schema) -> dict[str, list[Example]]:
    properties = frozenset(json.loads((data / "docred/rel_info.json").read_bytes()))
    times = {record["title"]: record["facts"] for record in _lines(data / "temporal/fact-times-train.jsonl")}
    lives = {record["id"]: record for record in _lines(data / "biographies/en-train.jsonl")}

    def docred(records: list[Record], sparse: bool) -> list[Example]:
        coverage = Coverage(frozenset(_DOCRED_KINDS.values()), properties, sparse=sparse)
        examples = [_docred_example(record, coverage, times.get(record["title"], [])) for record in records]
        return [_with_life(e, lives[e.id], schema) if e.id in lives else e for e in examples]

    def written(pattern: str) -> list[Example]:
        records = (record for path in sorted(WRITTEN.glob(pattern)) for record in _lines(path))
        return [_written_example(record, schema) for record in records]

    complete = json.loads((data / "docred/complete-train.json").read_bytes())
    titles = {record["title"] for record in complete}
    sparse = json.loads(gzip.decompress((data / "docred/sparse-train.json.gz").read_bytes()))
    return {
        "complete": docred(complete, sparse=False),
        "sparse": docred([record for record in sparse if record["title"] not in titles], sparse=True),
        "en-written": written("en-written*.jsonl"),
        "zh-written": written("zh-written*.jsonl"),
        "zh-real": [_written_example(r, schema) for r in _lines(data / "biographies/zh-train.jsonl")],
        "zh-invented": [
            _written_example(r, schema) for r in _lines(data / "biographies/zh-train-invented.jsonl")
        ],
        "duie": list(_duie_examples(data / "chinese-extra/duie1.jsonl.gz", schema)),
    }


def _lines(path: Path) -> list[Record]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def _docred_example(record: Record, coverage: Coverage, fact_times: list[Record]) -> Example:
    parsed = docred_text(record)
    example = Example(record["title"], parsed.text, coverage)
    for vertex in parsed.vertices:
        places = tuple((mention.start or 0, mention.end or 0) for mention in vertex.mentions)
        example.entities.append(Entity(_DOCRED_KINDS[vertex.type], places))
    dated = {(fact["h"], fact["t"], fact["r"]): fact["times"] for fact in fact_times}
    for key in dict.fromkeys((label["h"], label["t"], label["r"]) for label in record["labels"]):
        times = [(time, _ROLES[role]) for period in dated.get(key, ()) for role, time in period.items()]
        example.facts.append(
            Fact(*key, time_places(example, key[0], key[1], times) if key in dated else None)
        )
    return example


def _with_life(example: Example, record: Record, schema: Schema) -> Example:
    example.coverage = replace(example.coverage, about_labels=BIOGRAPHY_RELATIONS)
    add_claims(example, claims_from(record["facts"]), schema, record["about"])
    return example


def _written_example(record: Record, schema: Schema) -> Example:
    """A record that lists its entities is complete for all of them; any other, for the person it is about."""
    example = Example(record["id"], record["text"], Coverage())
    if "entities" not in record:
        return with_given_names(_with_life(example, record, schema))
    example.coverage = _WRITTEN_COVERAGE
    listed = record["entities"]
    add_entities(
        example,
        [(KIND_OF_TYPE.get(e["type"], Kind.THING), [e["name"], *e.get("aliases", ())]) for e in listed],
    )
    add_claims(example, claims_from(record["facts"]), schema)
    add_denials(example, claims_from(record.get("not_facts", [])), schema)
    example.about = main_person(example)
    return example


def _duie_examples(path: Path, schema: Schema) -> Iterator[Example]:
    seen: Counter[str] = Counter()
    for number, record in enumerate(_lines(path)):
        facts = record["spo_list"]
        labels = {fact["predicate"] for fact in facts}
        if labels <= _DUIE_LABELS.keys() and min(seen[label] for label in labels) < _DUIE_PER_LABEL:
            seen.update(labels)
            example = Example(f"duie-{number}", record["text"], Coverage())
            add_claims(
                example,
                [Claim(f["subject"], _DUIE_LABELS[f["predicate"]], f["object"]) for f in facts],
                schema,
            )
            example.facts = [fact._replace(times=None) for fact in example.facts]
            yield example
