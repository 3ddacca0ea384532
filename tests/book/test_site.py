"""The built site in a real browser, from its files, with the network off."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from playwright.sync_api import expect

FACTS = """() => ({
    untypeset: [...document.querySelectorAll('.math')].filter(
        math => !math.querySelector('mjx-container')).length,
    mathErrors: document.querySelectorAll('mjx-merror, mjx-mtext[style*=red]').length,
    brokenImages: [...document.images].filter(image => !image.naturalWidth).length,
    withoutAlt: [...document.images].filter(image => image.alt.length < 10).length,
    withoutCaption: [...document.images].filter(
        image => !image.closest('figure')?.querySelector('figcaption')?.textContent).length,
    sideways: document.documentElement.scrollWidth - document.documentElement.clientWidth,
})"""


pytestmark = pytest.mark.slow


@pytest.fixture
def site(root):
    """The book as `make test-slow` has just built it."""
    if not (root / "_build/book.done").exists():
        pytest.fail("These tests read the built book. Run `make book` first")
    return root / "_build/html"


@pytest.fixture
def phone(browser):
    return browser.new_context(viewport={"width": 375, "height": 700}, offline=True).new_page()


def test_the_pages_load_nothing_from_outside_and_link_to_nothing_missing(root, site):
    pages = list(site.glob("book/**/*.html"))
    assert len(pages) == (root / "_toc.yml").read_text().count("book/")
    for path in pages:
        html = path.read_text(encoding="utf-8")
        assert not re.search(r'<(?:script|link|img)[^>]*(?:src|href)="(?:https?:)?//', html)
        assert f"{root}/" not in html
        for target in re.findall(r'<(?:a|script|link)\b[^>]*(?:src|href)="([^"#?:]+)["#?]', html):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"


def test_the_page_of_parameters_has_every_notebook_that_takes_any(root, site):
    page = (site / "book/parameters.html").read_text(encoding="utf-8")
    for path in root.glob("notebooks/*/*.py"):
        if 'tags=["parameters"]' in path.read_text(encoding="utf-8"):
            assert f"<h3>{path.stem}<" in page


def test_every_page_is_whole(site, phone):
    pages = sorted([*site.glob("book/**/*.html"), *site.glob("slides/*.html")])
    assert len(list(site.glob("slides/*"))) == len(list(site.glob("book/chapters/*.html"))) > 20
    faults, links, ids, equations = [], set(), {}, 0
    phone.on("requestfailed", lambda request: faults.append(request.url))
    phone.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    for path in pages:
        phone.goto(path.as_uri())
        phone.evaluate("async () => { await window.MathJax?.startup?.promise }")
        faults += [(path.name, *fact) for fact in phone.evaluate(FACTS).items() if fact[1]]
        links |= set(phone.evaluate("[...document.links].map(link => link.href)"))
        ids[path] = phone.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        equations += phone.locator("mjx-container").count()
    for link in (urlparse(link) for link in links if link.startswith("file:")):
        target = Path(unquote(link.path))
        if not target.exists() or (link.fragment and link.fragment not in ids.get(target, [])):
            faults.append(link.geturl())
    assert not faults
    assert equations > 1000


def test_search_finds_topic_rank(site, phone):
    phone.goto(f"{(site / 'search.html').as_uri()}?q=TopicRank")
    expect(
        phone.locator("#search-results a[href*='chapters/topic_rank.html']").first
    ).to_be_visible()


@pytest.mark.parametrize("folder", ["book/chapters", "slides"])
@pytest.mark.parametrize("name", ["propagation", "topic_rank", "kernel"])
def test_each_slider_changes_its_figure(site, phone, folder, name):
    phone.goto((site / f"{folder}/{name}.html").as_uri())
    figure = phone.locator("figure.sliders")
    assert figure.count() == 1
    for slider, value in zip(
        *(figure.locator(tag).all() for tag in ("input", "output")), strict=True
    ):
        before = figure.locator("img:visible").get_attribute("src"), value.inner_text()
        slider.press("End")
        assert figure.locator("img:visible").get_attribute("src") != before[0]
        assert value.inner_text() != before[1]


def test_the_arrow_keys_turn_the_slides(site, phone):
    phone.goto((site / "slides/vectors.html").as_uri())
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        phone.keyboard.press(key)
    expect(phone.locator("section").nth(1).locator("h2")).to_be_in_viewport()


def test_no_answer_to_an_assignment_is_on_the_site(site):
    for path in site.rglob("*"):
        assert not (path.is_file() and b"poisson_accuracy" in path.read_bytes()), path
