"""Corrections, in Chromium."""

import re

from playwright.sync_api import expect

from tests.explorer.driving import (
    evidence,
    heading,
    press,
    region,
)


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
