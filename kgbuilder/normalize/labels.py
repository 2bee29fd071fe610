"""Free relation labels to the schema's relations."""

import re

from kgbuilder.normalize.times import parse_time
from kgbuilder.schema import DATE, Meaning, Schema, own_relation_name

_DATE_SIGN = re.compile(r"\d|年|century")


class Labels:
    """A label's meaning depends on the label, the types and the schema alone, never on other labels."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._known: dict[tuple[str, str | None, str | None], Meaning | None] = {}

    def find(
        self, label: str, subject_type: str | None = None, object_type: str | None = None
    ) -> Meaning | None:
        """The schema's meaning of `label`, or None if it is near nothing."""
        key = (label, subject_type, object_type)
        if key not in self._known:
            self._known[key] = self._schema.lookup(*key)
        return self._known[key]

    def meaning(self, label: str, subject_type: str | None = None, object_type: str | None = None) -> Meaning:
        """As `find`, but a far label is a relation of its own. One without letters is a KgbuilderError."""
        found = self.find(label, subject_type, object_type)
        return found or Meaning(own_relation_name(label, [*self._schema.types, *self._schema.relations]))


def object_type_of(words: str) -> str | None:
    """DATE where an object of no known type is a date, so that "born in" 1954 is not a birthplace."""
    return DATE if _DATE_SIGN.search(words) and parse_time(words) else None
