"""Ids. They are part of every export, so none of these recipes may change."""

import re
from functools import lru_cache
from hashlib import blake2b

from kgbuilder.normalize.names import parse_name

_FACT_ID = re.compile(r"[0-7][0-9a-f]{25}")


def digest(*parts: str, size: int = 8) -> str:
    return blake2b("\x1f".join(parts).encode(), digest_size=size).hexdigest()


def number(data: bytes) -> int:
    """A hash that fits SQLite's integers."""
    return int.from_bytes(blake2b(data, digest_size=8).digest()) >> 1


def entity_id(entity_type: str, key: str, discriminator: str = "") -> str:
    return digest(entity_type, key, discriminator)


@lru_cache(maxsize=1 << 16)
def id_of_name(entity_type: str, name: str) -> str:
    """The id that an entity of this name has when it has no namesake."""
    return entity_id(entity_type, parse_name(name, entity_type).key)


def fact_id(topic: int, tail: str) -> str:
    """Facts that are fused together share a `topic`, and so lie side by side in id order."""
    return f"{topic:016x}{tail}"


def split_fact_id(text: str) -> tuple[int, str] | None:
    return (int(text[:16], 16), text[16:]) if _FACT_ID.fullmatch(text) else None
