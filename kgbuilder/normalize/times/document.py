"""Time words in their document."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from kgbuilder.normalize.times.english import FIGURES
from kgbuilder.normalize.times.parsing import as_edtf, last_moment, standalone_time, time_in
from kgbuilder.normalize.times.phrases import Expression, Phrase
from kgbuilder.normalize.times.reading import read
from kgbuilder.normalize.times.resolving import Context, Moment, locate, resolve, span
from kgbuilder.normalize.times.scanning import find_asides, find_dates
from kgbuilder.normalize.times.values import CACHE_SIZE, Time
from kgbuilder.records import Mention

_FIGURES = re.compile(rf"(?<![\d./-]){FIGURES.pattern}(?![./-]?\d)")
_RANGE_JOINT = re.compile(r" ?(?:[-–—~至到]|to|until|and|or|through) ?")
_SENTENCE_OPENER = re.compile(r"(?:^|[.!?。！？\n])\s*(?:\w+\s+){0,3}$")


@dataclass(frozen=True, slots=True)
class _Landmark:
    """A date in the text."""

    start: int
    end: int
    before: Moment | None  # the story when it is reached
    after: Moment | None
    leads: bool  # the story after it outweighs the document's date


class DocumentTimes:
    """Resolves one document's time words. The text is scanned once, and only if some words need it."""

    def __init__(self, text: str = "", date: str | None = None) -> None:
        self._text = text
        self._date = date

    @cached_property
    def date(self) -> Time | None:
        """The document's own date."""
        if not self._date:
            return None
        if _stands_alone(self._date):
            return standalone_time(self._date)
        return time_in(self._date, Context(day_first=self._day_first))

    def of(self, mention: Mention | None, *, after: Time | None = None) -> Time | None:
        """`after` stands for the story so far when the words are not in the text."""
        if mention is None:
            return None
        if _stands_alone(mention.text) and (mention.start is None or not self._goes_on(mention)):
            return _absolute_time(mention.text, prose=mention.start is not None)
        if mention.start is None or mention.end is None:
            return time_in(mention.text, self._context(last_moment(after) if after else None))
        return self._in_text(mention.text, mention.start, mention.end)

    def of_statement(
        self, at: Mention | None = None, since: Mention | None = None, until: Mention | None = None
    ) -> Time | None:
        if since is None and until is None:
            return self.of(at)
        start = self.of(since)
        end = None if until is None or _is_now(until.text) else self.of(until, after=start)
        try:
            # Where neither end is sharp enough for a period, the fact still held at some time within one.
            return span(start, end) or self.of(at) or start or end
        except ValueError:  # it would end before it began, so one of the two is misread
            return None

    def _goes_on(self, mention: Mention) -> bool:
        """The words stop short of their "BC"."""
        end = mention.end or 0
        return self._text[end : end + 3] in (" BC", " B.")

    def _in_text(self, words: str, start: int, end: int) -> Time | None:
        landmarks = self._landmarks
        index = bisect_right(landmarks, start, key=lambda landmark: landmark.end)
        own = landmarks[index] if index < len(landmarks) and landmarks[index].start < end else None
        previous = landmarks[index - 1] if index else None
        story = own.before if own else previous.after if previous else None
        expression = read(words)
        if expression is None:
            return as_edtf(words, prose=True)
        context = self._context_for(expression.first, story, bool(previous and previous.leads))
        if expression.form == "at":
            # The words may be a piece of a date, "五月" of "咸丰二年五月", or one end of a range.
            whole_start, whole_end = (min(own.start, start), max(own.end, end)) if own else (start, end)
            following = next(
                (other for other in landmarks[index : index + 2] if other.start >= whole_end), None
            )
            if following and _RANGE_JOINT.fullmatch(self._text, whole_end, following.start):
                whole_end = following.end
            whole = read(self._text[whole_start:whole_end]) if whole_end - whole_start > end - start else None
            if whole and (
                moment := _piece(expression.first, whole, start - whole_start, whole_end - end, context)
            ):
                return moment.time
        return time_in(words, context, prose=True)

    def _context(self, story: Moment | None) -> Context:
        return Context(story, self._written, self._first_year, self._day_first)

    def _context_for(self, phrase: Phrase, story: Moment | None, leads: bool) -> Context:
        """In dated news, "on 5 June" is this June, although a passing "founded in 1950" came before it."""
        context = self._context(story)
        if story and self._written and not leads and not phrase.has_year:
            return replace(context, story=None)
        return context

    @cached_property
    def _written(self) -> Moment | None:
        return last_moment(self.date) if self.date else None

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return find_dates(self._text)

    @cached_property
    def _first_year(self) -> int | None:
        times = (standalone_time(self._text[start:end]) for start, end in self._spans)
        return next((time.year_from for time in times if time), None)

    @cached_property
    def _day_first(self) -> bool | None:
        """What 25/12/1950 or 12/25/1950 shows, unless the document has both."""
        pairs = ((int(m[1]), int(m[3])) for m in _FIGURES.finditer(f"{self._text}\n{self._date or ''}"))
        orders = {one > 12 for one, other in pairs if 1 <= min(one, other) <= 12 < max(one, other) <= 31}
        return orders.pop() if len(orders) == 1 else None

    @cached_property
    def _landmarks(self) -> list[_Landmark]:
        landmarks: list[_Landmark] = []
        asides = find_asides(self._text)
        story, leads = None, False
        for start, end in self._spans:
            before = story
            aside = bisect_right(asides, start, key=lambda span: span[0]) - 1
            if aside < 0 or asides[aside][1] <= start:
                expression = read(self._text[start:end])
                if expression is None:
                    story = None  # "years later": what follows cannot lean on what came before
                else:
                    first = expression.first
                    resolved = resolve(expression, self._context_for(first, story, leads))
                    if resolved:
                        story = resolved[1]
                        leads = bool(story.date.month or first.shift) or self._opens_sentence(start)
                    elif first.shift or first.era:
                        story = None
            landmarks.append(_Landmark(start, end, before, story, leads))
        return landmarks

    def _opens_sentence(self, start: int) -> bool:
        return bool(_SENTENCE_OPENER.search(self._text, max(start - 30, 0), start))


def _piece(own: Phrase, whole: Expression, left: int, right: int, context: Context) -> Moment | None:
    """`own` in the light of the whole date or range, of which it lacks `left` and `right` characters."""
    if whole.second is None:
        moment = locate(whole.first, context)
    elif left > right:
        resolved = resolve(whole, context)
        moment = resolved[1] if resolved else None
    else:
        moment = locate(whole.first, context)
    if moment and own.about and moment.time.date:
        return Moment.of(replace(moment.time.date, qualifier="~"))
    return moment


@lru_cache(CACHE_SIZE)
def _stands_alone(words: str) -> bool:
    """No context can change what the words mean."""
    if as_edtf(words, prose=False):
        return True
    expression = read(words)
    if expression is None:
        return True
    first = expression.first
    certain = first.year is not None and (first.bc is not None or first.year >= 1000)
    second_leans = expression.second is not None and (expression.second.swappable or expression.second.shift)
    return certain and not (first.short or first.swappable or first.shift or second_leans)


@lru_cache(CACHE_SIZE)
def _absolute_time(words: str, *, prose: bool) -> Time | None:
    return time_in(words, Context(), prose=prose)


def _is_now(words: str) -> bool:
    """An end of "present" is no end."""
    return words.strip().lower().removeprefix("the ") in (
        "present",
        "now",
        "today",
        "currently",
        "目前",
        "现在",
    )
