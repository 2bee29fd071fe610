"""Finding and reading, in Chromium."""

import re

from playwright.sync_api import expect

from tests.explorer.driving import evidence, heading, press, region, search_box
from tests.explorer.world import JOINED, RECORDS, STAFF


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
