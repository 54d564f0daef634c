"""The manual's generated parts are up to date, and its links lead somewhere. These need no control plane."""

import re
import runpy

from cluster.paths import BIN, ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(page for folder in ("docs", "manifests", "test")
                                      for page in (ROOT / folder).rglob("*.md"))])


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        if "://" not in link:
            yield (page.parent / path).resolve() if path else page, anchor


def test_make_docs_would_change_nothing():
    pages = runpy.run_path(str(ROOT / ".ci/generate_docs.py"))["pages"](BIN)
    outdated = [str(page) for page, text in pages.items() if not page.exists() or page.read_text() != text]
    assert outdated == [], "run `make docs`"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [f"{page}: {target}#{anchor}" for page in PAGES for target, anchor in links_of(page)
              if not target.exists() or (anchor and anchor not in anchors_of(target))]
    assert broken == []


def test_the_table_of_contents_has_every_page():
    contents = ROOT / "docs/README.md"
    assert set((ROOT / "docs").rglob("*.md")) - {target for target, _ in links_of(contents)} == {contents}
