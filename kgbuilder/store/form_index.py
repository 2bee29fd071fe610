"""The forms in use and their verdicts. A change realigns only the forms that it is linked to."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from msgspec import msgpack

from kgbuilder.fuse.align import MAX_CANDIDATES, Alignment, Cluster, align
from kgbuilder.fuse.forms import Form
from kgbuilder.fuse.placement import Verdict, decide
from kgbuilder.store.database import EACH, listed

_encode = msgpack.Encoder().encode
_form = msgpack.Decoder(Form).decode
_alignment = msgpack.Decoder(Alignment).decode
_verdict = msgpack.Decoder(Verdict).decode

_Offer = tuple[str, str, int]  # key, entity and form


class FormIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def update(self, used: Mapping[int, Form], released: Collection[int]) -> tuple[set[int], set[str]]:
        """Take in the forms that are new, and drop the released ones that no referent has now.

        Returns the older forms whose verdict changed, and the candidates of all new verdicts.
        """
        known = {
            n for (n,) in self._db.execute(f"SELECT number FROM forms WHERE number IN {EACH}", listed(used))
        }
        new = {number: form for number, form in used.items() if number not in known}
        gone, withdrawn_offers = self._drop_unused(released)
        older = self._linked_to([*new.values(), *gone])
        forms = new | {number: form for number, (form, _) in older.items()}
        alignments = {
            number: alignment
            for number, alignment in align(forms).items()
            if number in new or alignment != older[number][1]
        }
        offers = withdrawn_offers + self._store_offers(forms, alignments, older)
        self._db.executemany(
            "UPDATE forms SET alignment = ? WHERE number = ?",
            [(_encode(alignments[number]), number) for number in alignments.keys() - new.keys()],
        )
        seeking = self._seeking(offers)
        self._insert(new, alignments)
        return self._decide(seeking | alignments.keys(), new, alignments)

    def verdicts(self, numbers: Iterable[int]) -> dict[int, Verdict]:
        rows = self._db.execute(f"SELECT number, verdict FROM forms WHERE number IN {EACH}", listed(numbers))
        return {number: _verdict(body) for number, body in rows}

    def clusters_named(self, key: str) -> list[Cluster]:
        """The entities that have this key as a name or a full alias."""
        rows = self._db.execute(
            """SELECT alignment FROM forms
                WHERE key = :key OR number IN (SELECT form FROM links WHERE key = :key)""",
            {"key": key},
        )
        return sorted({_alignment(body).cluster for (body,) in rows}, key=lambda cluster: cluster.id)

    def offering(self, offer: str) -> list[Cluster]:
        rows = self._db.execute(
            """SELECT alignment FROM forms WHERE number IN (
                SELECT min(form) FROM offers WHERE key = ? GROUP BY entity LIMIT ?)""",
            (offer, MAX_CANDIDATES + 1),
        )
        return sorted((_alignment(body).cluster for (body,) in rows), key=lambda cluster: cluster.id)

    def _drop_unused(self, released: Collection[int]) -> tuple[list[Form], list[_Offer]]:
        rows = self._db.execute(
            f"""DELETE FROM forms WHERE number IN {EACH}
                AND NOT EXISTS (SELECT 1 FROM referents WHERE form = number)
                RETURNING number, body, alignment""",
            listed(released),
        ).fetchall()
        gone = {number: _form(body) for number, body, _ in rows}
        self._db.executemany("DELETE FROM links WHERE key = ? AND form = ?", _links(gone))
        self._db.executemany("DELETE FROM seekers WHERE key = ? AND form = ?", _seeks(gone))
        offers = [row for number, _, body in rows for row in _offers(number, gone[number], _alignment(body))]
        self._db.executemany("DELETE FROM offers WHERE key = ? AND entity = ? AND form = ?", offers)
        return list(gone.values()), offers

    def _linked_to(self, seeds: list[Form]) -> dict[int, tuple[Form, Alignment]]:
        """The stored forms that alignment could compare with the seeds, directly or through others."""
        found: dict[int, tuple[Form, Alignment]] = {}
        seen_names: set[str] = set()
        seen_links: set[str] = set()
        while seeds:
            names = {key for form in seeds for key in (form.key, *form.aliases)} - seen_names
            links = {key for form in seeds for key in form.linked_from} - seen_links
            seen_names |= names
            seen_links |= links
            rows = self._db.execute(
                f"""SELECT number, body, alignment FROM forms WHERE key IN {EACH} UNION ALL
                    SELECT number, body, alignment FROM links JOIN forms ON number = form
                    WHERE links.key IN {EACH}""",
                listed(names) + listed(links),
            )
            fresh = {n: (_form(body), _alignment(alignment)) for n, body, alignment in rows if n not in found}
            found.update(fresh)
            seeds = [form for form, _ in fresh.values()]
        return found

    def _store_offers(
        self,
        forms: Mapping[int, Form],
        alignments: Mapping[int, Alignment],
        older: Mapping[int, tuple[Form, Alignment]],
    ) -> list[_Offer]:
        stale = [row for number in alignments if number in older for row in _offers(number, *older[number])]
        fresh = sorted(row for n, alignment in alignments.items() for row in _offers(n, forms[n], alignment))
        self._db.executemany("DELETE FROM offers WHERE key = ? AND entity = ? AND form = ?", stale)
        self._db.executemany("INSERT INTO offers VALUES (?, ?, ?)", fresh)
        return stale + fresh

    def _seeking(self, changed: list[_Offer]) -> set[int]:
        """The forms that seek these offers, but for a key that too many others offer for it to matter."""
        entities = defaultdict(set)
        for key, entity, _ in changed:
            entities[key].add(entity)
        sought = "SELECT value FROM json_each(?) WHERE EXISTS (SELECT 1 FROM seekers s WHERE s.key = value)"
        others = f"SELECT DISTINCT entity FROM offers WHERE key = ? AND entity NOT IN {EACH} LIMIT 1 OFFSET ?"
        keys = [
            key
            for (key,) in self._db.execute(sought, listed(entities)).fetchall()
            if not self._db.execute(others, (key, *listed(entities[key]), MAX_CANDIDATES)).fetchone()
        ]
        return {
            form
            for (form,) in self._db.execute(f"SELECT form FROM seekers WHERE key IN {EACH}", listed(keys))
        }

    def _insert(self, new: Mapping[int, Form], alignments: Mapping[int, Alignment]) -> None:
        rows = []
        for number, form in sorted(new.items()):
            alignment = alignments[number]
            # A short name's verdict has to wait until all offers are stored.
            verdict = b"" if alignment.short else _encode(decide(form, alignment, self.offering))
            rows.append((number, form.key, _encode(form), _encode(alignment), verdict))
        self._db.executemany("INSERT INTO forms VALUES (?, ?, ?, ?, ?)", rows)
        self._db.executemany("INSERT INTO links VALUES (?, ?)", _links(new))
        self._db.executemany("INSERT INTO seekers VALUES (?, ?)", _seeks(new))

    def _decide(
        self, numbers: set[int], new: Mapping[int, Form], alignments: Mapping[int, Alignment]
    ) -> tuple[set[int], set[str]]:
        candidates = {rival.id for number in new for rival in alignments[number].rivals}
        undecided = (number for number in numbers if number not in new or alignments[number].short)
        rows = self._db.execute(
            f"SELECT number, body, alignment, verdict FROM forms WHERE number IN {EACH}", listed(undecided)
        ).fetchall()
        offering = cache(self.offering)
        changed = {}
        for number, body, alignment, before in rows:
            verdict = decide(_form(body), _alignment(alignment), offering)
            if (after := _encode(verdict)) != before:
                changed[number] = after
                candidates.update(target.id for target in verdict.candidates)
        self._db.executemany(
            "UPDATE forms SET verdict = ? WHERE number = ?", [(v, n) for n, v in changed.items()]
        )
        return changed.keys() - new.keys(), candidates


def _links(forms: Mapping[int, Form]) -> list[tuple[str, int]]:
    return sorted({(key, number) for number, form in forms.items() for key in form.links})


def _seeks(forms: Mapping[int, Form]) -> list[tuple[str, int]]:
    return sorted({(key, number) for number, form in forms.items() for key in form.seeks})


def _offers(number: int, form: Form, alignment: Alignment) -> list[_Offer]:
    """An entity that may itself be short for another, or one of several, offers nothing."""
    if alignment.short or alignment.rivals:
        return []
    return [(key, alignment.cluster.id, number) for key in form.offers]
