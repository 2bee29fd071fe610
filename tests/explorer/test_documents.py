"""Documents, in Chromium."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.explorer.driving import drop, heading, press, search_box
from tests.explorer.world import fact
from tests.serve.server import running


def test_dropped_files_are_read_with_progress_and_failures(page, visit, toy):
    visit("entity", "Orbix")
    drop(page, {"rell.txt": "Oda Rell joined Orbix in 1970. HANG", "broken.jsonl": "{not json"})
    job = page.locator(".job", has_text="rell.txt")
    expect(job.get_by_role("progressbar")).to_be_visible()
    expect(job).to_contain_text("Reading")
    toy.mend()
    expect(job).to_contain_text("1 document added")
    expect(job.locator(".failures")).to_contain_text("broken.jsonl")
    expect(page.get_by_role("link", name="rell.txt")).to_be_visible()
    search_box(page).fill("Oda")
    expect(page.get_by_role("option", name="Oda Rell")).to_be_visible()
    search_box(page).fill("")

    drop(page, {"rell.txt": "Oda Rell joined Orbix in 1971."})
    expect(job.first).to_contain_text("1 document of the same name replaced")

    page.get_by_label("Filter documents").fill("ELL")
    expect(page.locator(".documents a")).to_have_text(["rell.txt"])
    press(page, "Remove rell.txt")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_text("No document has that in its name.")).to_be_visible()


def test_a_dropped_folder_keeps_its_files_paths(page, toy, tmp_path):
    folder = tmp_path / "letters"
    for name in ("1920/a.jsonl", "信.jsonl", ".hidden.jsonl"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps({"facts": [fact(name, "WORKED_FOR", "Orbix")]}))
    with running(tmp_path / "kg", extractor=toy) as url:
        page.goto(url)
        expect(heading(page)).to_have_text("This graph is empty")
        # Only the browser itself can put a folder into a drop.
        session = page.context.new_cdp_session(page)
        data = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 500, "y": 500, "data": data})
        expect(page.locator(".documents a")).to_contain_text(["letters/1920/a.jsonl", "letters/信.jsonl"])
        expect(page.locator(".documents a")).to_have_count(2)


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(page, tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(page.request.get("/api/status").json()["limits"]["upload_bytes"] + 1)
    page.goto("/#/documents")
    page.locator("input[type=file]").set_input_files(tmp_path / "huge.txt")
    expect(page.locator("#notices")).to_contain_text("Send fewer files at a time")


def test_the_graph_is_exported(page):
    page.goto("/")
    press(page, "Export…")
    with page.expect_download() as download:
        press(page, "Download")
    lines = Path(download.value.path()).read_text().splitlines()
    assert "周慎之" in {json.loads(line).get("name") for line in lines}
