"""How long the explorer takes, in Chromium, from a user's action to the painted result.

    python -m benchmarks.explorer GRAPH

It uses the best connected people, whose pages are the heaviest, and changes nothing but the graph's caches.
"""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from kgbuilder.extract import choose_extractor
from tests.explorer.chromium import chromium
from tests.serve.server import running
from tests.toy import wait_until

PEOPLE = 10
SHOWN = "result => document.querySelector(result) && !document.querySelector('[aria-busy=true], .waiting')"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def tour(page: Page, people: list[dict[str, str]]) -> dict[str, list[float]]:
    seconds = defaultdict(list)

    @contextmanager
    def timed(action: str, result: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        page.wait_for_function(SHOWN, arg=result)
        page.evaluate(PAINTED)
        seconds[action].append(time.perf_counter() - start)

    for person in people:
        with timed("the first page", ".cards"):
            page.goto("/#/")
        with timed("suggestions", ".suggestions:not([hidden]) li"):
            page.fill("#search input", person["name"][:5])
        page.keyboard.press("Escape")
        with timed("a person's page", ".profile"):
            page.goto(f"/#/entity/{person['id']}")
        with timed("a fact's evidence", ".passage"):
            page.dispatch_event(".facts button.fact", "click")
        with timed("the graph", ".drawing canvas"):
            page.goto(f"/#/graph/{person['id']}")
        with timed("expanding a node", ".drawing"):
            page.dispatch_event(".details button.arrow", "click")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    with running(parser.parse_args().graph, choose_extractor(None)) as url, chromium() as browser:
        page = browser.new_page(base_url=url, reduced_motion="reduce")
        wait_until(lambda: page.request.get("/api/health").json()["extractor"] != "loading")
        people = page.request.get(f"/api/search?type=Person&limit={PEOPLE}", timeout=0).json()["items"]
        for action, seconds in tour(page, people).items():
            print(f"{action}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
