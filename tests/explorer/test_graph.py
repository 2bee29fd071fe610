"""The graph, in Chromium."""

import re

from playwright.sync_api import expect

from tests.explorer.driving import CY, click_drawn, drawn, evidence, heading, press, region, repaint
from tests.explorer.world import STAFF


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
