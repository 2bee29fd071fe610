"""The examples in the manual's pages."""

import re
import shlex

from tests.conftest import ROOT

PAGES = sorted(path.name for path in (ROOT / "docs").glob("*.md"))


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)```", text_of(page), re.DOTALL | re.MULTILINE)


def commands(page):
    """The arguments of each `kgbuilder` command in the page's shell blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = (re.search(r"^(?:\w+=\S+ |.* \| )*kgbuilder (.*)", line) for line in lines)
    return [shlex.split(re.split(r" [>|&]", match[1])[0], comments=True) for match in found if match]
