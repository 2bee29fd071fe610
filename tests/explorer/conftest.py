"""One browser and one server. Every test fails on a script error or a request to another origin."""

import pytest
from playwright.sync_api import expect

from kgbuilder import Graph
from tests.explorer.chromium import CHROMIUM, chromium
from tests.explorer.driving import heading
from tests.explorer.world import RECORDS
from tests.serve.server import running
from tests.toy import Toy


# Playwright keeps an event loop running, so it ends with this folder's tests, before others start their own.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module")
def graph(tmp_path_factory, toy):
    graph = Graph(tmp_path_factory.mktemp("explorer") / "kg")
    graph.build(RECORDS, extractor=toy)
    return graph


@pytest.fixture(scope="module")
def url(graph, toy):
    with running(graph.directory, extractor=toy) as url:
        yield url


@pytest.fixture(scope="module")
def context(browser, url):
    return browser.new_context(base_url=url, viewport={"width": 1360, "height": 800}, reduced_motion="reduce")


@pytest.fixture
def refusals():
    """The statuses, or network errors, that a test expects the browser to log."""
    return []


@pytest.fixture
def page(context, graph, refusals):
    page = context.new_page()
    logged, strays = [], []

    def check_origin(request):
        origin = "/".join((page.url if page.url.startswith("http") else request.url).split("/")[:3])
        if not request.url.removeprefix("blob:").startswith(f"{origin}/"):
            strays.append(request.url)

    page.on("console", lambda line: line.type in ("error", "warning") and logged.append(line.text))
    page.on("pageerror", lambda error: logged.append(error.stack))
    page.on("request", check_origin)
    yield page
    page.close()
    left = graph.corrections()
    for correction, _ in left:
        graph.undo(correction.id)
    assert not strays
    assert not [line for line in logged if not any(str(refusal) in line for refusal in refusals)]
    assert not left, "the test's corrections were not undone"


@pytest.fixture
def visit(page, graph):
    def visit(view, name):
        with graph.snapshot() as snapshot:
            page.goto(f"/#/{view}/{snapshot.find(name)[0].id}")
        expect(heading(page)).to_have_text(name)

    return visit
