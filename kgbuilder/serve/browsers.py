"""Browsers that stay open between requests, with their prepared statements, pages and entities."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kgbuilder.browse import Browser
from kgbuilder.store import Snapshot


class Browsers:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._idle: list[Browser] = []
        self._last_used = 0.0

    @contextmanager
    def lent(self, min_confidence: float) -> Iterator[Browser]:
        """One that fails, or leaves out some facts, is not kept."""
        self._last_used = time.monotonic()
        with ExitStack() as stack:
            if not min_confidence and (browser := self._take()):
                stack.enter_context(browser).resume()
            else:
                browser = stack.enter_context(Browser(Snapshot(self._directory), min_confidence, by_id=True))
            yield browser
            if not min_confidence:
                browser.snapshot.pause()
                stack.pop_all()
                self._idle.append(browser)

    def close(self, idle_for: float = 0) -> None:
        while time.monotonic() - self._last_used >= idle_for and (browser := self._take()):
            browser.__exit__(None, None, None)

    def _take(self) -> Browser | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None
