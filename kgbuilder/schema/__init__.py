"""The vocabulary: entity types, relations, and the labels that mean them."""

from kgbuilder.schema.identifiers import is_plain_name, label_key, own_relation_name
from kgbuilder.schema.terms import DATE, THING, EntityType, Meaning, Relation
from kgbuilder.schema.vocabulary import Schema, load_schema

__all__ = [
    "DATE",
    "THING",
    "EntityType",
    "Meaning",
    "Relation",
    "Schema",
    "is_plain_name",
    "label_key",
    "load_schema",
    "own_relation_name",
]
