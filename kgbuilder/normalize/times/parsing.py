"""Time words with no text around them."""

import re
from functools import lru_cache

from kgbuilder.errors import UsageError
from kgbuilder.normalize.times.phrases import Expression
from kgbuilder.normalize.times.resolving import Context, Moment, resolve
from kgbuilder.normalize.times.values import CACHE_SIZE, Time

MAX_LENGTH = 100  # longer words are no date

_TIME_OF_DAY = re.compile(
    r"(?<=\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?"
)
_YEAR_AND_TWO_DIGITS = re.compile(r"(\d{4})-(\d\d)")


def parse_time(text: str, reference: str | None = None) -> Time | None:
    """The time that `text` names, or None. `reference`, an EDTF date, anchors words such as "last year"."""
    if reference is None:
        return standalone_time(text)
    try:
        moment = last_moment(Time.from_edtf(_TIME_OF_DAY.sub("", reference)))
    except ValueError:
        raise UsageError(f"the reference {reference!r:.60} is not an EDTF date such as 1999-06-01") from None
    return time_in(text, Context(story=moment, written=moment))


@lru_cache(CACHE_SIZE)
def read(words: str) -> Expression | None:
    # Its patterns take a tenth of a second to compile, which a query should not pay.
    from kgbuilder.normalize.times.reading import read_expression

    return read_expression(words) if len(words) <= MAX_LENGTH else None


def names_time(text: str) -> bool:
    """Whether `text` is a time, even one that needs a context: "last year"."""
    return bool(as_edtf(text, prose=False) or read(text))


@lru_cache(CACHE_SIZE)
def standalone_time(text: str) -> Time | None:
    return time_in(text, Context())


def time_in(text: str, context: Context, *, prose: bool = False) -> Time | None:
    if time := as_edtf(text, prose=prose):
        return time
    expression = read(text)
    resolved = expression and resolve(expression, context)
    return resolved[0] if resolved else None


@lru_cache(CACHE_SIZE)
def as_edtf(text: str, *, prose: bool) -> Time | None:
    """ISO 8601 and EDTF pass through, but for "2019-21" and, in prose, "2011-12": those are two years."""
    if len(text) > MAX_LENGTH:
        return None
    text = _TIME_OF_DAY.sub("", text.strip())
    if match := _YEAR_AND_TWO_DIGITS.fullmatch(text):
        ahead = (int(match[2]) - int(match[1])) % 100
        if (prose and ahead == 1) or (int(match[2]) > 12 and (prose or 1 <= ahead <= 10)):
            return None
    try:
        time = Time.from_edtf(text)
    except ValueError:
        return None
    return None if text.isdigit() and not "0001" <= text < "3000" else time


def last_moment(time: Time) -> Moment | None:
    date = time.end or time.start
    return Moment.of(date) if date else None
