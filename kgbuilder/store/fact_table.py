"""The facts table: a row for each variant, with the fact that it was fused into."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Container, Mapping

from kgbuilder.fuse.facts import DATING, Variant, fuse
from kgbuilder.fuse.ids import fact_id
from kgbuilder.schema import Relation
from kgbuilder.store.database import EACH, listed

Shape = tuple[str, str, str]  # subject type, relation, and object type or ""
Variants = dict[str, tuple[Variant, Shape]]  # by key
_StoredRow = tuple[int, str, str, int, int, str, str, str, str]


class FactTable:
    """One update. Only a fact that changed, or whose evidence did, gets the new revision."""

    def __init__(self, db: sqlite3.Connection, relation: Callable[[str], Relation], revision: int) -> None:
        self._db = db
        self._relation = relation
        self._revision = revision
        self._shapes = _Shapes(db)
        self._inserted: list[tuple[object, ...]] = []
        self._deleted: list[tuple[int, str]] = []
        self._revised: list[tuple[int, str]] = []
        self._removed: list[tuple[int, str]] = []

    def update(self, touched: Mapping[int, Variants], unsupported: Container[object]) -> None:
        """`touched` holds, by topic, the variants that gained or lost evidence."""
        db = self._db
        stored: dict[int, list[_StoredRow]] = defaultdict(list)
        for row in db.execute(
            f"""SELECT topic, tail, variant, shape, conflict, subject, object, own_value, own_time
                FROM facts WHERE topic IN {EACH} ORDER BY topic, tail, rank""",
            listed(touched),
        ):
            stored[row[0]].append(row)
        for topic in sorted(touched):
            variants = touched[topic]
            if len(variants) == 1 and topic not in stored:  # most facts: new, and with nothing to fuse
                ((key, (variant, _)),) = variants.items()
                self._insert(topic, key, variant, False, [key], variants)
                continue
            tails = {row[2]: row[1] for row in stored[topic]}
            if all(key in tails and (topic, key) not in unsupported for key in variants):
                self._revised += [(topic, tail) for tail in {tails[key] for key in variants}]
            else:
                self._fuse_anew(topic, variants, stored[topic], unsupported)
        db.executemany("DELETE FROM facts WHERE topic = ? AND tail = ?", self._deleted)
        db.executemany(f"INSERT INTO facts VALUES ({', '.join('?' * 14)})", self._inserted)
        db.executemany(
            f"""UPDATE facts SET revision = {self._revision}
                WHERE topic = ? AND tail = ? AND rank = 0 AND +revision != {self._revision}""",
            self._revised,
        )
        db.executemany("INSERT OR IGNORE INTO removed VALUES (?, ?)", self._removed)
        self._shapes.write()

    def _fuse_anew(
        self, topic: int, touched: Variants, stored: list[_StoredRow], unsupported: Container[object]
    ) -> None:
        variants = dict(touched)
        old: dict[str, tuple[int, list[str]]] = {}
        for _, tail, key, shape, conflict, subject, other, value, time in stored:
            variants[key] = Variant(subject, other, value, time), self._shapes.by_number[shape]
            old.setdefault(tail, (conflict, []))[1].append(key)
        keys = {variant: key for key, (variant, _) in variants.items() if (topic, key) not in unsupported}
        _, (_, relation, _) = next(iter(touched.values()))
        rewritten = set()
        for fact in fuse(self._relation(relation), list(keys)) if keys else ():
            members = [keys[variant] for variant in fact.variants]
            tail = keys.get(fact.says) or fact.says.key
            if old.get(tail) != (fact.conflict, members):
                rewritten.add(tail)
                self._insert(topic, tail, fact.says, fact.conflict, members, variants)
                continue
            del old[tail]
            if not touched.keys().isdisjoint(members):
                self._revised.append((topic, tail))
        for tail, (_, members) in old.items():
            self._shapes.tally[variants[members[0]][1]] -= 1
            self._deleted.append((topic, tail))
            if tail not in rewritten:
                self._removed.append((self._revision, fact_id(topic, tail)))

    def _insert(
        self, topic: int, tail: str, says: Variant, conflict: bool, members: list[str], variants: Variants
    ) -> None:
        shape = variants[members[0]][1]
        self._shapes.tally[shape] += 1
        on_node = 1 if says.value or (says.time and shape[1] in DATING) else 0
        ending = (says.value, says.time, 1 if conflict else 0, on_node, self._revision)
        for rank, key in enumerate(members):
            variant, shape = variants[key]
            self._inserted.append((topic, tail, rank, key, self._shapes.number(shape), *variant, *ending))


class _Shapes:
    """Numbers each shape in use, and counts its facts."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        rows = db.execute("SELECT number, subject_type, relation, object_type FROM shapes")
        self.by_number: dict[int, Shape] = {row[0]: row[1:] for row in rows}
        self._numbers = {shape: number for number, shape in self.by_number.items()}
        self.tally: dict[Shape, int] = defaultdict(int)

    def number(self, shape: Shape) -> int:
        if shape not in self._numbers:
            cursor = self._db.execute("INSERT INTO shapes VALUES (NULL, ?, ?, ?, 0)", shape)
            self._numbers[shape] = cursor.lastrowid or 0
        return self._numbers[shape]

    def write(self) -> None:
        changes = [(change, self._numbers[shape]) for shape, change in self.tally.items()]
        self._db.executemany("UPDATE shapes SET facts = facts + ? WHERE number = ?", changes)
