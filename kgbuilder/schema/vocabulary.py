"""A schema, built from layers: the default file, then the user's."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.schema.checks import SchemaError, as_list, check_form, suggest
from kgbuilder.schema.identifiers import label_key
from kgbuilder.schema.terms import DATE, THING, EntityType, Meaning, Relation

Table = Mapping[str, Any]

# An attribute is a node property under its lower-case name, beside these.
_NODE_PROPERTIES = ("ID", "NAME", "TYPE", "ALIASES", "SAME_AS")


class Schema:
    """A later layer adds to the earlier ones, and a label that it lists is taken from them."""

    def __init__(self, layers: Sequence[Table]) -> None:
        self._layers = list(layers)
        self.types: dict[str, EntityType] = {THING: EntityType(THING)}
        self.relations: dict[str, Relation] = {}
        self.properties: dict[str, str] = {}  # Wikidata's label, by property id
        self.meanings: dict[str, tuple[Meaning, ...]] = {}  # by `label_key`, the usual meaning first
        self.refine_labels = bool(layers[-1].get("refine_labels", True))
        self._type_names: dict[str, str] = {label_key(THING): THING}
        for layer in layers:
            self._add_layer(layer)
        self._own_meanings = {name: _plain_meaning(relation) for name, relation in self.relations.items()}
        for name, meaning in self._own_meanings.items():
            self.meanings.setdefault(label_key(name), (meaning,))

    def lookup(
        self, label: str, subject_type: str | None = None, object_type: str | None = None
    ) -> Meaning | None:
        """The meaning of a name, synonym or Wikidata id. Where it has several, the types decide."""
        if label in self._own_meanings:
            return self._own_meanings[label]
        meanings = self.meanings.get(label_key(label), ())
        return max(meanings, key=lambda meaning: meaning.fit(subject_type, object_type), default=None)

    def relation(self, name: str) -> Relation:
        """Also for a relation that an unknown label became: an edge between any two types."""
        return self.relations.get(name) or Relation(name)

    def entity_type(self, label: str) -> str | None:
        """The type that `label` names, in any letter case or by a synonym (`PER`, `company`)."""
        return self._type_names.get(label_key(label))

    def to_text(self) -> str:
        """All of it, the default included, so that `from_text` gives the same in any later release."""
        return json.dumps(self._layers, ensure_ascii=False)

    @classmethod
    def from_text(cls, text: str) -> "Schema":
        return cls(json.loads(text))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Schema) and self._layers == other._layers

    def __hash__(self) -> int:
        return hash(frozenset(self.relations))

    def _add_layer(self, layer: Table) -> None:
        self.properties.update(layer.get("properties", {}))
        for name, table in layer.get("types", {}).items():
            self._add_type(name, table)
        meanings: dict[str, list[Meaning]] = {}
        for name, table in layer.get("relations", {}).items():
            if name not in self.relations:
                self.meanings.pop(label_key(name), None)  # a new relation's name is no longer a synonym
            self._add_relation(name, table)
            for label, meaning in self._labels(self.relations[name], table):
                meanings.setdefault(label_key(label), []).append(meaning)
        for key, found in meanings.items():
            self.meanings[key] = tuple(dict.fromkeys(found))

    def _add_type(self, name: str, table: Table) -> None:
        if name not in self.types:
            self._refuse_clash(f"types.{name}", name)
        fields = {key: value for key, value in table.items() if key != "synonyms"}
        self.types[name] = replace(self.types.get(name, EntityType(name)), **fields)
        for label in (name, *as_list(table.get("synonyms", []))):
            self._type_names[label_key(label)] = name

    def _add_relation(self, name: str, table: Table) -> None:
        key = f"relations.{name}"
        if name not in self.relations:
            self._refuse_clash(key, name)
        known = self.relation(name)
        senses = as_list(table.get("narrower", []))
        plain = ("description", "value", "single", "symmetric", "time", "schema_org")
        relation = replace(known, **{field: table[field] for field in plain if field in table})
        narrower = (*known.narrower, *(sense["wikidata"] for sense in senses if "wikidata" in sense))
        relation = replace(
            self._with_ends(relation, table, key),
            wikidata=tuple(as_list(table.get("wikidata", list(known.wikidata)))),
            narrower=tuple(dict.fromkeys(narrower)),
        )
        if relation.is_attribute:
            if name in _NODE_PROPERTIES:
                raise SchemaError(key, f"every node already has the property {name.lower()!r}")
            for field in ("object", "symmetric", "inverse_synonyms"):
                if table.get(field):
                    raise SchemaError(f"{key}.{field}", "does not apply to an attribute, which has a value")
            relation = replace(
                relation,
                object=(DATE,) if relation.value == "date" else (THING,),
                time=table.get("time", known.time if known.is_attribute else "none"),
            )
        self.relations[name] = relation

    def _refuse_clash(self, key: str, name: str) -> None:
        for other in (*self.types, *self.relations):
            if other.upper() == name.upper():
                raise SchemaError(key, f"the embedded database ignores letter case, and {other} exists")

    def _with_ends(self, relation: Relation, table: Table, key: str) -> Relation:
        ends: dict[str, Any] = {}
        for end in ("subject", "object"):
            ends[end] = tuple(as_list(table.get(end, []))) or getattr(relation, end)
            for name in as_list(table.get(end, [])):
                if name not in self.types:
                    raise SchemaError(f"{key}.{end}", f"unknown type {name!r}; {suggest(name, self.types)}")
        return replace(relation, **ends)

    def _labels(self, relation: Relation, table: Table) -> Iterator[tuple[str, Meaning]]:
        yield from self._sense_labels(relation, table, relation.wikidata, None)
        for index, sense in enumerate(as_list(table.get("narrower", []))):
            ends = self._with_ends(relation, sense, f"relations.{relation.name}.narrower[{index}]")
            properties = as_list(sense.get("wikidata", []))
            named = self.properties.get(properties[0].lstrip("^")) if properties else None
            yield from self._sense_labels(ends, sense, properties, sense.get("role", named) or None)

    def _sense_labels(
        self, relation: Relation, table: Table, properties: Sequence[str], role: str | None
    ) -> Iterator[tuple[str, Meaning]]:
        def meaning(inverse: bool, candidates: Sequence[str]) -> Meaning:
            same_way = [tie for tie in candidates if tie.startswith("^") == inverse]
            head, tail = (relation.subject, relation.object)[:: -1 if inverse else 1]
            return Meaning(relation.name, inverse, next(iter(same_way or candidates), None), role, head, tail)

        for tie in properties if "wikidata" in table else ():
            identifier = tie.lstrip("^")
            for label in (identifier, self.properties.get(identifier, identifier)):
                yield label, meaning(tie != identifier, [tie])
        for field, inverse in (("synonyms", False), ("inverse_synonyms", True)):
            for label in as_list(table.get(field, [])):
                yield label, meaning(inverse, properties)


def _plain_meaning(relation: Relation) -> Meaning:
    tie = next(iter(relation.wikidata), None)
    return Meaning(relation.name, False, tie, None, relation.subject, relation.object)


@cache
def _default_layer() -> Table:
    return tomllib.loads(Path(__file__).with_name("default.toml").read_text(encoding="utf-8"))


@cache
def _default_schema() -> Schema:
    return Schema([_default_layer()])


def load_schema(path: str | PathLike[str] | None = None) -> Schema:
    """The default schema, or a TOML file, which extends it unless it says `extends = "nothing"`."""
    if path is None:
        return _default_schema()
    try:
        layer = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        check_form(layer)
        return Schema([layer] if layer.get("extends") == "nothing" else [_default_layer(), layer])
    except OSError as error:
        raise KgbuilderError(f"cannot read the schema {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise KgbuilderError(f"schema {path}: TOML must be saved as UTF-8, and this file is not") from error
    except RecursionError as error:
        raise KgbuilderError(f"schema {path}: its tables or lists are nested too deeply") from error
    except (ValueError, SchemaError) as error:
        raise KgbuilderError(f"schema {path}: {error}") from error
