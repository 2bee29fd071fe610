"""Queries, in Chromium."""

from playwright.sync_api import expect

from tests.explorer.driving import evidence, heading, press, run_cypher
from tests.explorer.world import JOINED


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
