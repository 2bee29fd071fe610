"""Facts under Tem-DocRED's relation names."""

from functools import cache

from kgbuilder.normalize.times import Time
from kgbuilder.records import Entity, Fact
from kgbuilder.schema import Schema
from kgbuilder.schema.tem_docred import NAMES, quadruple_names


class TemNames:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._date_properties = {
            name.lower(): relation.wikidata
            for name, relation in schema.relations.items()
            if relation.value == "date"
        }
        self._general_names = cache(self._find_general_names)

    def of(self, fact: Fact, subject: Entity, object: Entity) -> list[tuple[Entity, str, Entity]]:
        """Head, name and tail of each of the fact's quadruples. Without such a name it keeps its own."""
        names = (
            quadruple_names(fact, self._dated_by(fact, subject, object))
            or self._general_names(fact.relation, subject.type, object.type)[:1]
            or [(fact.relation, False)]
        )
        return [(object, name, subject) if inverse else (subject, name, object) for name, inverse in names]

    def _dated_by(self, fact: Fact, *ends: Entity) -> set[str]:
        if fact.time is None:
            return set()
        time = Time.from_edtf(fact.time)
        bounds = {date.edtf for date in (time.start, time.end) if date}
        return {
            tie
            for entity in ends
            for attribute, value in entity.attributes.items()
            if value in bounds
            for tie in self._date_properties.get(attribute, ())
        }

    def _find_general_names(self, relation: str, *types: str) -> list[tuple[str, bool]]:
        """The names that mean the relation and nothing narrower, such as "joined" for any membership."""
        return [
            (name, inverse)
            for inverse in (False, True)
            for name in NAMES.values()
            if (meaning := self._schema.lookup(name, *(reversed(types) if inverse else types)))
            and (meaning.relation, meaning.inverse, meaning.role) == (relation, inverse, None)
        ]
