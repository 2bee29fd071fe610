"""What the tests do to a page, and read from it."""

from playwright.sync_api import expect

# Cytoscape draws on a canvas, and keeps itself on its container.
CY = "document.querySelector('.drawing')._cyreg.cy"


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
