"""Free relation labels to the schema's relations."""

import re

from kgbuilder.errors import KgbuilderError
from kgbuilder.normalize.label_forms import is_misspelling, past_tense, spellings
from kgbuilder.normalize.times import names_time
from kgbuilder.schema import DATE, Meaning, Schema, label_key, own_relation_name
from kgbuilder.schema.identifiers import MAX_NAME_LENGTH

_DATE_SIGN = re.compile(r"\d|年|century|year")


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
            found = self._schema.lookup(*key) or self._find_free(*key)
            # "built in" names a date only when a date follows it.
            if found and found.tail_type == DATE != object_type and label_key(label).endswith(" in"):
                found = None
            self._known[key] = found
        return self._known[key]

    def meaning(self, label: str, subject_type: str | None = None, object_type: str | None = None) -> Meaning:
        """As `find`, but a far label is a relation of its own. One without letters is a KgbuilderError."""
        found = self.find(label, subject_type, object_type)
        return found or Meaning(own_relation_name(label, [*self._schema.types, *self._schema.relations]))

    def _find_free(self, label: str, subject_type: str | None, object_type: str | None) -> Meaning | None:
        schema = self._schema
        if len(label) > MAX_NAME_LENGTH:
            return None
        written = list(spellings(label))
        plain = written[-1]
        for spelling in (*written, past_tense(plain)):
            if spelling in schema.meanings:
                return schema.lookup(spelling, subject_type, object_type)
        # A code such as P999 resembles other codes, and means none of them.
        if not schema.refine_labels or not plain or any(map(str.isdigit, plain)):
            return None
        misspelt = [synonym for synonym in schema.meanings if is_misspelling(plain, synonym)]
        if len(misspelt) == 1:
            return schema.lookup(misspelt[0], subject_type, object_type)

        from kgbuilder.normalize.refinement import refine

        try:
            return refine(plain, schema, subject_type, object_type)
        except KgbuilderError as error:
            raise KgbuilderError(
                f"{error}; it is needed for the relation label {label!r}, unless a schema lists that label "
                "or says refine_labels = false"
            ) from error


def object_type_of(words: str) -> str | None:
    """DATE where an object of no known type is a date, so that "born in" 1954 is not a birthplace."""
    return DATE if _DATE_SIGN.search(words) and names_time(words) else None
