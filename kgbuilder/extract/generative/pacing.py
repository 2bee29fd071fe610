"""Sends requests to a model's server a few at a time, and decides what to do when one fails."""

import logging
import math
import os
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, fields
from email.utils import parsedate_to_datetime
from functools import partial
from multiprocessing.pool import ThreadPool

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.generative.asking import Prompt, Reply, Unanswered

FIRST_WAIT = 1.0  # seconds; each later one is twice as long
LONGEST_WAIT = 300
MOST_GIVEN_UP = 8  # requests in a row; then the server is taken to be down

_HOPELESS = {
    401: "it did not accept the API key",
    402: "it asks for payment",
    404: "it has no such model or address (a base URL usually ends in /v1)",
}
_PASSING = (408, 409, 429)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    concurrency: int = 8  # requests in flight
    timeout: float = 300.0  # seconds for one reply
    retries: int = 5

    def __post_init__(self) -> None:
        ranges = {"concurrency": (1, 1024), "timeout": (0.01, 86_400), "retries": (0, 100)}
        for name, (least, most) in ranges.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise UsageError(f"a chat model's {name} must be from {least} to {most:,}, not {value}")

    @classmethod
    def from_environment(cls) -> "Limits":
        given = {}
        for field in fields(cls):
            if text := os.environ.get(variable := f"KGBUILDER_LLM_{field.name.upper()}"):
                try:
                    given[field.name] = field.type(text)  # type: ignore[operator]
                except ValueError:
                    kind = "a whole number" if field.type is int else "a number"
                    raise UsageError(f"{variable} is {text!r}; it must be {kind}") from None
        return cls(**given)


class _Round(threading.Event):
    """One call's requests. Once it is set, no more are sent."""

    reason = "it was interrupted"

    def stop(self, reason: str) -> Unanswered:
        if not self.is_set():
            self.reason = reason
            self.set()
        return Unanswered(self.reason)


class Paced:
    """`explain` puts an error of `ask` into one line that holds no secret."""

    def __init__(
        self,
        name: str,
        ask: Callable[[Prompt], Reply | Unanswered],
        explain: Callable[[BaseException], str],
        limits: Limits,
    ) -> None:
        self._name, self._ask, self._explain, self._limits = name, ask, explain, limits
        self._paused_until = 0.0  # a rate limit holds for all requests, not only for the one that met it
        self._has_answered = False
        self._given_up = 0

    def answer(self, prompts: Sequence[Prompt]) -> list[Reply | Unanswered]:
        """Replies that were paid for are given back, even if the server then becomes unusable."""
        round = _Round()
        # This pool's threads do not hold up the exit after Ctrl-C.
        with ThreadPool(max(1, min(len(prompts), self._limits.concurrency))) as pool:
            try:
                results = pool.map(partial(self._persist, round), prompts, chunksize=1)
                if round.is_set() and not any(isinstance(each, Reply) for each in results):
                    raise KgbuilderError(round.reason)
            finally:
                round.set()
        return results

    def _persist(self, round: _Round, prompt: Prompt) -> Reply | Unanswered:
        failures = timeouts = 0
        resume_at = 0.0
        while not round.is_set():
            if (wait := max(resume_at, self._paused_until) - time.monotonic()) > 0:
                round.wait(wait)
                continue
            try:
                result = _within(self._limits.timeout, partial(self._ask, prompt))
            except Exception as error:
                if hopeless := self._why_hopeless(error):
                    return round.stop(f"cannot use {self._name}: {hopeless}")
                if not _may_pass(error):
                    return Unanswered(f"the request failed: {self._explain(error)}")
                failures, timeouts = failures + 1, timeouts + _is_kind(error, "Timeout")
                resume_at = self._note_wait(error, failures)
                if failures > self._limits.retries or timeouts > 1:
                    return self._give_up(round, error, failures)
            else:
                self._has_answered, self._given_up = True, 0
                return result
        return Unanswered(round.reason)

    def _why_hopeless(self, error: Exception) -> str | None:
        """Why no other request would fare better."""
        status = _status(error)
        if status in _HOPELESS:
            # A server may quote a part of the key that it refuses.
            return _HOPELESS[status] + ("" if status == 401 else f": {self._explain(error)}")
        if status and 300 <= status < 400:
            return "it redirects elsewhere, and texts go only to the address that you name"
        if getattr(error, "code", None) == "insufficient_quota":
            return "the account's quota is used up"
        if (wait := _asked_wait(error) or 0) > LONGEST_WAIT:
            return f"it asks for a pause of {wait / 60:,.0f} minutes: run the command again after that"
        if _is_kind(error, "ConnectError", "ConnectTimeout") and not self._has_answered:
            return f"no server answers there: {self._explain(list(_causes(error))[-1])}"
        return None

    def _note_wait(self, error: Exception, failures: int) -> float:
        backoff = min(60, FIRST_WAIT * 2 ** (failures - 1)) * random.uniform(0.75, 1)
        wait, now = _asked_wait(error) or backoff, time.monotonic()
        if _status(error) == 429:
            if self._paused_until < now and wait >= 5:
                log.info(f"{self._name} is at its rate limit; waiting {wait:.0f} s.")
            self._paused_until = max(self._paused_until, now + wait)
        return now + wait

    def _give_up(self, round: _Round, error: Exception, tries: int) -> Unanswered:
        late = f"no reply within {self._limits.timeout:g} s (KGBUILDER_LLM_TIMEOUT)"
        cause = late if _is_kind(error, "Timeout") else self._explain(error)
        self._given_up += 1
        if self._given_up >= MOST_GIVEN_UP:
            return round.stop(f"{self._name} keeps failing: {cause}")
        return Unanswered(f"the request failed {'once' if tries == 1 else f'{tries} times'}: {cause}")


def _within(seconds: float, call: Callable[[], Reply | Unanswered]) -> Reply | Unanswered:
    """A client's own time-out, if it has one, begins anew with each byte."""
    outcome: Future[Reply | Unanswered] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _is_kind(error: BaseException, *words: str) -> bool:
    """By name, since each provider's client has error classes of its own."""
    return any(word in type(cause).__name__ for cause in _causes(error) for word in words)


def _status(error: Exception) -> int | None:
    return getattr(error, "status_code", None) or getattr(
        getattr(error, "response", None), "status_code", None
    )


def _may_pass(error: Exception) -> bool:
    if status := _status(error):
        return status in _PASSING or status >= 500
    return getattr(error, "is_retryable", False) or _is_kind(error, "Timeout", "Connect")


def _asked_wait(error: Exception) -> float | None:
    """Retry-After holds seconds or a date."""
    asked = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return float(asked) if 0 < float(asked) < math.inf else None
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None
