"""Time words in their document. The scanner is imported late, since its patterns are slow to compile."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from kgbuilder.normalize.times.parsing import as_edtf, last_moment, read, standalone_time, time_in
from kgbuilder.normalize.times.phrases import Expression, Phrase
from kgbuilder.normalize.times.resolving import Context, Moment, locate, resolve, span
from kgbuilder.normalize.times.values import CACHE_SIZE, Time
from kgbuilder.records import Mention, Statement

_RANGE_JOINT = re.compile(r" ?(?:[-–—~至到]|to|until|and|or|through) ?")
_RECENT_DAYS = 14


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

    def __init__(self, text: str = "", date: str | None = None, statements: Sequence[Statement] = ()) -> None:
        """`statements` matter where there is no text: their dates may show the order of day and month."""
        self._statements = statements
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
        time = _absolute_time(mention.text, mention.start is not None)
        if time and (mention.start is None or not self._goes_on(mention)):
            return time
        if _stands_alone(mention.text) and not time:
            return None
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
        if own is None and expression.first.reign_year and not expression.first.era:
            return None  # the scan took this 三年 for a duration
        if expression.form == "at":
            left, right = self._whole_date(index, start, end)
            whole = read(self._text[left:right]) if (left, right) != (start, end) else None
            if whole and (moment := _piece(expression.first, whole, start - left > right - end, context)):
                return moment.time
        return time_in(words, context, prose=True)

    def _whole_date(self, index: int, start: int, end: int) -> tuple[int, int]:
        """Words may be a piece of a date, as 五月 is of 咸丰二年五月, or the first end of a range."""
        for landmark in self._landmarks[index : index + 2]:
            if landmark.start < end or _RANGE_JOINT.fullmatch(self._text, end, landmark.start):
                start, end = min(start, landmark.start), max(end, landmark.end)
        return start, end

    def _context(self, story: Moment | None) -> Context:
        return Context(story, self._written, self._first_year, self._day_first)

    def _context_for(self, phrase: Phrase, story: Moment | None, leads: bool) -> Context:
        """In dated news "on 28 May" is this May, if that has just been or the story is a passing remark."""
        context = self._context(story)
        if story is None or self.date is None or phrase.has_year:
            return context
        news = replace(context, story=None)
        reading = locate(phrase, news) if phrase.day and phrase.month else None
        day, today = reading.time.date_from if reading else None, self.date.date_from
        just_been = day and today and 0 <= (today - day).days <= _RECENT_DAYS
        return news if just_been or not leads else context

    @cached_property
    def _written(self) -> Moment | None:
        return last_moment(self.date) if self.date else None

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        from kgbuilder.normalize.times.scanning import find_dates

        return find_dates(self._text)

    @cached_property
    def _first_year(self) -> int | None:
        times = (standalone_time(self._text[start:end]) for start, end in self._spans)
        return next((time.year_from for time in times if time), None)

    @cached_property
    def _day_first(self) -> bool | None:
        from kgbuilder.normalize.times.scanning import day_comes_first

        parts = (part for one in self._statements for part in (one.object, one.at, one.since, one.until))
        texts = (self._text, self._date or "", *(part.text for part in parts if isinstance(part, Mention)))
        return day_comes_first("\n".join(texts))

    @cached_property
    def _landmarks(self) -> list[_Landmark]:
        from kgbuilder.normalize.times.scanning import find_asides, is_passing_remark

        landmarks: list[_Landmark] = []
        asides = find_asides(self._text)
        story, leads = None, False
        for start, end in self._spans:
            before = story
            aside = bisect_right(asides, start, key=lambda span: span[0]) - 1
            if aside < 0 or asides[aside][1] <= start:
                story = self._move_on(read(self._text[start:end]), story, leads)
                if story is not before:
                    leads = not is_passing_remark(self._text, start, end)
            landmarks.append(_Landmark(start, end, before, story, leads))
        return landmarks

    def _move_on(self, expression: Expression | None, story: Moment | None, leads: bool) -> Moment | None:
        """After "years later" or an unknown era, what follows cannot lean on what came before."""
        if expression is None:
            return None
        first = expression.first
        if resolved := resolve(expression, self._context_for(first, story, leads)):
            return resolved[1]
        stays = first.shift.unit != "year" if first.shift else first.reign_year is None
        return story if stays else None


def _piece(own: Phrase, whole: Expression, at_end: bool, context: Context) -> Moment | None:
    """`own` in the light of the whole date, or of the range that it starts or ends."""
    if whole.second and at_end:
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
def _absolute_time(words: str, prose: bool) -> Time | None:
    return time_in(words, Context(), prose=prose) if _stands_alone(words) else None


@lru_cache(CACHE_SIZE)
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
