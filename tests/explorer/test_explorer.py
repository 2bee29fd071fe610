"""The explorer in Chromium, against the real service."""

import csv
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import kgbuilder
from tests.explorer.world import FORMULA, HOSTILE, JOINED, RECORDS, STAFF, fact
from tests.serve.server import running

EXPLORER = Path(kgbuilder.__file__).parent / "serve" / "explorer"
# Cytoscape draws on a canvas, and keeps itself on its container.
CY = "document.querySelector('.drawing')._cyreg.cy"


@pytest.fixture
def visit(page, graph):
    def visit(view, name):
        with graph.snapshot() as snapshot:
            page.goto(f"/#/{view}/{snapshot.find(name)[0].id}")
        expect(heading(page)).to_have_text(name)

    return visit


def heading(page):
    return page.get_by_role("heading", level=1)


def region(page, name):
    return page.get_by_role("region", name=name)


def evidence(page):
    return page.get_by_role("complementary", name="Evidence")


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def search_box(page):
    return page.get_by_role("combobox", name="Search")


def repaint(page):
    """Cytoscape works out what is visible when it next paints."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def drawn(page):
    repaint(page)
    return set(page.evaluate(f"{CY}.nodes(':visible').map(node => node.data('label'))"))


def click_drawn(page, selector):
    """A real click, where the node or edge is drawn."""
    spot = page.evaluate(
        f"s => (e => e.isNode() ? e.renderedPosition() : e.renderedMidpoint())({CY}.$(s)[0])", selector
    )
    page.locator(".drawing").click(position=spot)


def drop(page, files):
    transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
            return transfer;
        }""",
        files,
    )
    page.dispatch_event("main", "dragover", {"dataTransfer": transfer})
    expect(page.get_by_text("Drop files to add them")).to_be_visible()
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})


def run_cypher(page, cypher):
    page.get_by_role("textbox", name="Cypher").fill(cypher)
    page.keyboard.press("Control+Enter")


# Finding and reading


def test_search_finds_any_alias_in_english_and_chinese(page):
    page.goto("/")
    expect(page.get_by_role("link", name=re.compile("^Mira Talven"))).to_be_visible()
    for typed, name in [("mim", "Mira Talven"), ("伯言", "周慎之"), ("湘鄉", "湘乡")]:
        search_box(page).fill(typed)
        page.get_by_role("option", name=name).click()
        expect(heading(page)).to_have_text(name)
    search_box(page).fill("talven")
    page.keyboard.press("Enter")
    expect(page.locator(".cards .name")).to_have_count(2)
    search_box(page).fill("zzzz")
    expect(page.get_by_text("No name matches “zzzz”.")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing has that name")).to_be_visible()


def test_a_person_has_the_fourteen_fields_and_a_timeline(page, visit):
    visit("entity", "Mira Talven")
    profile = region(page, "Profile")
    expect(profile.locator("dt")).to_have_count(14)
    expect(profile.locator("dl > div", has_text="主要家族关系")).to_contain_text("Jon Talven (father)")
    expect(profile.locator("dl > div", has_text="Ethnicity")).to_contain_text("not stated")
    timeline = region(page, "Timeline")
    expect(timeline.locator(".when")).to_have_text(
        ["14 Jul 1954", "1956", "1972 – 1976", "1991 – 1995", "2001"]
    )
    timeline.get_by_role("link", name="Go to Orbix").click()
    expect(heading(page)).to_have_text("Orbix")
    expect(region(page, "All facts")).to_contain_text("Ivo Lenn worked for Orbix")


def test_a_fact_shows_its_sentence_here_and_in_its_document(page, visit):
    visit("entity", "Mira Talven")
    region(page, "Profile").get_by_role("button", name="Jon Talven").click()
    expect(evidence(page).locator("mark")).to_have_text("Her father was Jon Talven.")
    region(page, "Timeline").get_by_role("button", name="Orbix").click()
    expect(evidence(page).locator("mark")).to_have_text(JOINED)
    expect(evidence(page).get_by_role("link", name="https://archive.example/talven")).to_be_visible()
    evidence(page).get_by_role("link", name="A Life of Talven").click()
    expect(heading(page)).to_have_text("A Life of Talven")
    assert page.locator("main mark").text_content() == JOINED
    region(page, "Named here").get_by_role("link", name="Corvale College").click()
    expect(heading(page)).to_have_text("Corvale College")


def test_a_sentence_stands_among_whole_words(page, visit):
    visit("entity", "Orbix")
    region(page, "All facts").get_by_role("button", name="Mira Talven").click()
    quoted = evidence(page).locator("blockquote").text_content()
    assert quoted.startswith("…")
    assert set(quoted.strip("…").split()) <= set(RECORDS[0]["text"].split())


def test_a_tie_is_told_from_the_side_of_the_person_on_show(page, visit):
    visit("entity", "Jon Talven")
    expect(region(page, "All facts")).to_contain_text("parent of Mira Talven (as father)")


def test_all_entities_of_a_type_can_be_listed(page, graph):
    page.goto("/#/search?type=Person")
    names = page.locator(".cards .name")
    expect(names).to_have_count(60)
    first = names.all_text_contents()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("link", name="Previous")).to_be_visible()
    with graph.snapshot() as snapshot:
        assert len({*first, *names.all_text_contents()}) == snapshot.by_type()["Person"]


def test_a_hub_is_read_a_page_at_a_time(page, visit):
    visit("entity", "Hub Works")
    facts = region(page, "All facts")
    press(facts, "Next")
    expect(facts).to_contain_text(f"26–50 of {STAFF}")
    page.reload()
    expect(facts).to_contain_text(f"26–50 of {STAFF}")
    expect(facts.get_by_role("listitem")).to_have_count(25)
    facts.get_by_role("button", name="Clerk").first.click()
    expect(evidence(page)).to_contain_text("Imported as a fact, with no sentence.")


def test_times_are_put_in_plain_words(page):
    words = {
        "1954-03": "Mar 1954",
        "2006-22": "summer 2006",
        "199X": "1990s",
        "1500~": "c. 1500",
        "-0043-03-15": "15 Mar 44 BC",
        "0000": "1 BC",
        "-04XX": "5th century BC",
        "18XX": "19th century",
        "[1964,1965]": "1964 or 1965",
        "[1851..1861]": "between 1851 and 1861",
        "[..1950]": "by 1950",
        "[1374..]": "not before 1374",
        "2001/": "from 2001",
        "/1942": "until 1942",
        "1942-06-04/1943": "4 Jun 1942 – 1943",
        "summer of the flood": "summer of the flood",
    }
    page.goto("/")
    script = "async times => times.map((await import('/explorer/core/time.js')).timeText)"
    assert page.evaluate(script, list(words)) == list(words.values())


# The graph


def test_the_graph_is_coloured_by_type_and_expands_on_a_click(page, visit):
    visit("graph", "Mira Talven")
    assert drawn(page) == {"Mira Talven", "Jon Talven", "Orbix", "Velmar Labs", "Corvale College"}
    colour = dict(page.evaluate(f"{CY}.nodes().map(n => [n.data('label'), n.style('background-color')])"))
    assert colour["Mira Talven"] == colour["Jon Talven"] != colour["Orbix"] == colour["Velmar Labs"]

    click_drawn(page, "node[label = 'Orbix']")
    expect(region(page, "Chosen node")).to_contain_text("Ivo Lenn")
    expect(page).to_have_url(re.compile("open="))
    page.reload()
    expect(heading(page)).to_have_text("Orbix")
    assert "Ivo Lenn" in drawn(page)

    press(page, "Organization")
    assert drawn(page) == {"Mira Talven", "Jon Talven", "Orbix"}
    click_drawn(page, "edge[label = 'child of']")
    expect(evidence(page).locator("mark")).to_have_text("Her father was Jon Talven.")


def test_the_slider_shows_the_graph_as_it_stood(page, visit):
    visit("graph", "Mira Talven")
    slider = page.get_by_role("slider", name="Year")
    for year, others in [(1960, set()), (1974, {"Corvale College"}), (1995, {"Orbix"}), (1996, set())]:
        slider.fill(str(year))
        assert drawn(page) == {"Mira Talven", *others}
    page.get_by_label("1 undated").check()
    assert drawn(page) == {"Mira Talven", "Jon Talven"}
    press(page, "All years")
    assert len(drawn(page)) == 5


def test_the_slider_agrees_with_the_as_of_query(page, visit, graph):
    visit("graph", "Orbix")
    for year in (1990, 1991, 1993, 1994, 1996):
        page.get_by_role("slider", name="Year").fill(str(year))
        repaint(page)
        shown = page.evaluate(
            f"""{CY}.edges(':visible').map(edge =>
                [edge.source().data('label'), edge.hasClass('certain') ? 'certain' : 'possible'])"""
        )
        rows = graph.query("as-of", {"date": str(year)})
        assert dict(shown) == {row["subject"]: row["status"] for row in rows if row["object"] == "Orbix"}


def test_a_hub_opens_in_parts_and_gives_the_ties_of_any_year(page, visit):
    visit("graph", "Hub Works")
    expect(page.get_by_role("heading", name=f"30 of {STAFF} ties")).to_be_visible()
    number = next(n for n in range(20, 60) if f"Clerk {n}" not in drawn(page))
    page.get_by_label("Type a year").fill(str(1800 + number))
    page.keyboard.press("Enter")
    expect(region(page, "Chosen node")).to_contain_text(f"Clerk {number}")
    assert drawn(page) == {"Hub Works", f"Clerk {number}"}
    press(page, "All years")
    press(page, "Show more ties")
    expect(page.get_by_role("heading", name=f"60 of {STAFF} ties")).to_be_visible()
    press(page, "Show more ties")
    expect(page.get_by_role("heading", name=f"{STAFF} ties", exact=True)).to_be_visible()
    spots = page.evaluate(f"{CY}.nodes().map(node => [node.position('x'), node.position('y')])")
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) > 50 for at, a in enumerate(spots) for b in spots[:at])


# Corrections


def test_a_fact_is_amended_and_rejected_with_undo(page, visit, refusals):
    refusals.append(400)
    visit("entity", "Mira Talven")
    timeline = region(page, "Timeline")
    timeline.get_by_role("button", name="Velmar Labs").click()
    press(evidence(page), "Amend…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Time").fill("whenever")
    press(dialog, "Amend")
    expect(dialog.get_by_role("alert")).to_contain_text("is not a time")
    dialog.get_by_label("Time").fill("March 2002")
    press(dialog, "Amend")
    expect(timeline).to_contain_text("Mar 2002")
    press(page, "Undo")
    expect(timeline).to_contain_text("2001")

    timeline.get_by_role("button", name="Orbix").click()
    press(evidence(page), "Reject")
    expect(timeline).not_to_contain_text("Orbix")
    expect(page.locator("#notices")).to_contain_text("Mira Talven worked for Orbix (1991 – 1995)")
    expect(page.locator("main section :focus")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(timeline).to_contain_text("Orbix")


def test_an_entity_is_merged_split_amended_and_rejected_with_undo(page, visit):
    dialog = page.get_by_role("dialog")
    facts = region(page, "All facts")
    visit("entity", "Ada Quill")
    press(page, "Merge…")
    dialog.get_by_role("combobox").fill("Mira")
    dialog.get_by_role("option", name="Mira Talven").click()
    press(dialog, "Merge")
    expect(facts).to_contain_text("Corvale College")
    press(page, "Undo")
    expect(facts.get_by_role("listitem")).to_have_text([re.compile("Velmar Labs")])
    expect(heading(page)).to_have_text("Ada Quill")

    visit("entity", "Mira Talven")
    press(page, "Split…")
    dialog.get_by_label("register.txt").check()
    press(dialog, "Split off")
    expect(region(page, "Named in").get_by_role("listitem")).to_have_count(1)
    press(page, "Undo")
    expect(region(page, "Named in").get_by_role("listitem")).to_have_count(2)

    press(page, "Amend…")
    dialog.get_by_label("Name").fill("Mira T. Talven")
    press(dialog, "Amend")
    expect(heading(page)).to_have_text("Mira T. Talven")
    press(page, "Undo")
    expect(heading(page)).to_have_text("Mira Talven")

    press(page, "Reject…")
    press(dialog, "Reject")
    expect(heading(page)).to_have_text("Explore")
    expect(page.locator(".cards", has_text="Mira Talven")).to_have_count(0)
    press(page, "Undo")
    expect(heading(page)).to_have_text("Mira Talven")


def test_likely_duplicates_are_merged_or_kept_apart(page):
    page.goto("/#/review")
    twins = page.get_by_role("article").filter(has_text="Katharine Osgood")
    for verdict in ("Merge", "Not the same"):
        expect(twins).to_contain_text("Katherine Osgood")
        press(twins, verdict)
        expect(twins).to_have_count(0)
        press(page, "Undo")
    expect(twins).to_be_visible()


def test_a_conflict_is_settled_and_the_history_undoes_it(page):
    page.goto("/#/review/conflicts")
    expect(page.locator(".claim mark")).to_have_count(2)
    press(page.locator(".claim", has_text="Mira Talven was born in 1956."), "Reject")
    expect(page.get_by_text("No sources disagree")).to_be_visible()
    page.get_by_role("link", name="Corrections").click()
    press(page.get_by_role("article").filter(has_text="1956"), "Undo")
    expect(page.get_by_text("No corrections yet")).to_be_visible()


# Documents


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


# Queries


def test_cypher_gives_rows_that_lead_to_pages_and_evidence(page, refusals):
    refusals.append(400)
    page.goto("/#/query")
    press(page, "Run")
    expect(page.get_by_role("row")).to_have_count(51)
    run_cypher(page, "MATCH (p:Person) DETACH DELETE p")
    expect(page.get_by_role("alert")).to_contain_text("DELETE")
    run_cypher(page, "MATCH (p:Person {name: 'Nobody'}) RETURN p")
    expect(page.get_by_text("No rows")).to_be_visible()
    page.get_by_text("Parameters").click()
    page.get_by_label("Values for").fill('{"at": "Orbix"}')
    run_cypher(page, "MATCH (p:Person {name: 'Mira Talven'})-[r]->(o:Entity {name: $at}) RETURN p, r, o")
    press(page, "worked for")
    expect(evidence(page).locator("mark")).to_have_text(JOINED)
    page.get_by_role("table").get_by_role("link", name="Orbix").click()
    expect(heading(page)).to_have_text("Orbix")
    page.go_back()
    expect(page.get_by_role("row")).to_have_count(2)


def test_the_librarys_queries_are_forms(page):
    page.goto("/#/query/as-of")
    page.get_by_role("textbox", name="Date").fill("1992")
    page.keyboard.press("Enter")
    press(page.get_by_role("row", name="Mira Talven"), "worked for")
    expect(evidence(page).locator("mark")).to_have_text(JOINED)

    page.reload()
    expect(page.get_by_role("row", name="Mira Talven")).to_contain_text("1991 – 1995")

    page.get_by_role("link", name="Overlaps").click()
    page.get_by_role("combobox", name="Organization").fill("orb")
    page.get_by_role("option", name="Orbix").click()
    press(page, "Run")
    expect(page.get_by_role("row", name="Ivo Lenn")).to_contain_text("Mira Talven")


# For everyone, on every page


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
