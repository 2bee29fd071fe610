"""For everyone, on every page, in Chromium."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import kgbuilder
from tests.explorer.driving import (
    evidence,
    heading,
    press,
    region,
    run_cypher,
    search_box,
)
from tests.explorer.world import FORMULA, HOSTILE, JOINED, fact
from tests.serve.server import running

EXPLORER = Path(kgbuilder.__file__).parent / "serve" / "explorer"


def test_the_keyboard_is_enough(page):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(60):
            if target.evaluate("element => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {target}")

    page.goto("/")
    expect(heading(page)).to_be_focused()
    page.keyboard.type("/Mira")
    expect(page.get_by_role("option", name="Mira Talven")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Mira Talven")
    row = region(page, "Timeline").get_by_role("button", name="Orbix")
    tab_to(row)
    page.keyboard.press("Enter")
    expect(evidence(page).locator("mark")).to_have_text(JOINED)
    expect(evidence(page)).to_be_focused()
    page.keyboard.press("Escape")
    expect(evidence(page)).to_be_hidden()
    expect(row).to_be_focused()

    tab_to(page.get_by_role("link", name="Show in graph"))
    page.keyboard.press("Enter")
    tab_to(page.get_by_role("button", name="Expand Velmar Labs"))
    page.keyboard.press("Enter")
    expect(region(page, "Chosen node")).to_contain_text("Ada Quill")
    tab_to(page.get_by_role("application"))
    seen = set()
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
        seen.add(heading(page).text_content())
    assert len(seen) > 1
    tab_to(page.get_by_role("slider"))
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("Type a year")).to_have_value("1954")


def test_hostile_words_stay_text(page, visit):
    def stays_text(where):
        expect(where).to_contain_text(HOSTILE)
        expect(page.locator("body b, body script, img[src=x], a[href^=javascript]")).to_have_count(0)

    visit("entity", HOSTILE)
    region(page, "Timeline").get_by_role("button").click()
    stays_text(evidence(page).locator("mark"))
    press(evidence(page), "Reject")
    stays_text(page.locator("#notices"))
    press(page, "Undo")
    region(page, "Timeline").get_by_role("button").wait_for()
    region(page, "Named in").get_by_role("link").click()
    expect(page.locator(".text")).to_contain_text("<script>")
    stays_text(heading(page))
    search_box(page).fill("<img")
    stays_text(page.get_by_role("option"))
    visit("graph", FORMULA)
    stays_text(region(page, "Chosen node"))

    page.goto("/#/query")
    run_cypher(page, "MATCH (p)-[r]->(o) WHERE r.time = '1980' RETURN p, o.name, -1 AS number")
    stays_text(page.get_by_role("table"))
    with page.expect_download() as download:
        press(page, "Download CSV")
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == [HOSTILE, f"'{FORMULA}", "-1"]


def test_no_script_makes_markup_from_a_string():
    scripts = [path for path in EXPLORER.rglob("*.js") if path.parent.name != "vendor"]
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|DOMParser|document\.write|srcdoc")
    assert scripts
    assert not [path.name for path in scripts if sinks.search(path.read_text())]


def test_errors_say_what_happened_and_can_be_retried(page, refusals):
    refusals += [404, "ERR_CONNECTION_REFUSED"]
    page.goto("/#/entity/nobody")
    expect(heading(page)).to_have_text("Not in the graph")
    page.goto("/#/nowhere/%")
    expect(heading(page)).to_have_text("No such page")
    page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("alert")).to_contain_text("The service does not answer")
    page.unroute("**/api/**")
    press(page, "Try again")
    expect(heading(page)).to_have_text("Explore")


def test_a_phone_needs_no_sideways_scrolling(page, visit):
    def overflows():
        return page.evaluate("[document.body, view].some(box => box.scrollWidth > box.clientWidth)")

    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("entity", "graph"):
        visit(view, HOSTILE if view == "entity" else "Mira Talven")
        assert not overflows(), view
    for address, title in [
        ("", "Explore"),
        ("documents", "Documents"),
        ("review", "Review"),
        ("query", "Cypher"),
    ]:
        page.goto(f"/#/{address}")
        expect(heading(page)).to_have_text(title)
        assert not overflows(), title


def test_a_new_graph_behind_a_token_leads_to_its_first_document(page, toy, tmp_path, refusals):
    refusals.append(401)
    token = "a-long-enough-test-token+/="
    with running(tmp_path / "kg", extractor=toy, token=token) as url:
        page.goto(url)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
        page.goto(f"{url}/#token={token}")
        expect(heading(page)).to_have_text("This graph is empty")
        assert "token" not in page.url
        page.get_by_role("link", name="Add documents").click()
        expect(page.get_by_text("No documents yet.")).to_be_visible()
        record = json.dumps({"facts": [fact("Oda Rell", "WORKED_FOR", "Orbix")]}).encode()
        with page.expect_file_chooser() as chooser:
            press(page, "Choose files")
        chooser.value.set_files({"name": "rell.jsonl", "mimeType": "text/plain", "buffer": record})
        expect(page.locator(".job")).to_contain_text("1 document added")
        page.get_by_role("link", name="Graph", exact=True).click()
        expect(heading(page)).to_have_text("Oda Rell")
