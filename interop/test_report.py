"""The report, in Chromium."""

import csv
import random
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = "</script><img src=x onerror=alert(1)>"
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium must be on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, walkbeam, tmp_path):
    """The report of three communities, where markup is an id, a label and the folder's name."""
    rng, names = random.Random(1), [MARKUP] + [f"node{i}" for i in range(1, 300)]
    edges = [(names[i], names[rng.randrange(i % 3, 300, 3)]) for i in list(range(300)) * 5]
    labels = [(name, [MARKUP, "second", "third"][i % 3]) for i, name in enumerate(names)]
    for name, rows in ("edges", [("src", "dst"), *edges]), ("labels", [("id", "label"), *labels]):
        with (tmp_path / f"{name}.csv").open("w", newline="") as out:
            csv.writer(out).writerows(rows)
    folder = "<img src=x onerror=alert(2)>"
    walkbeam("embed", "edges.csv", "--dim", 16, "-o", folder)
    walkbeam("report", folder, "--labels", "labels.csv", "-o", "report.html")

    page, address, trouble = browser.new_page(), (tmp_path / "report.html").as_uri(), []
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: request.url == address or trouble.append(request))
    page.goto(address)
    page.wait_for_function("() => view.width > 0")
    yield page
    assert page.locator("img").count() == 0
    assert trouble == []
    page.close()


def position(page, node):
    box = page.locator("#map").bounding_box()
    find = "id => [screenX, screenY].map(axis => axis(data.ids.indexOf(id)))"
    x, y = page.evaluate(find, node)
    return box["x"] + x, box["y"] + y


def test_the_page_has_a_map_charts_scores_and_settings(page):
    expect(page.locator("h1")).to_have_text("<img src=x onerror=alert(2)>")
    expect(page.locator("figure h2")).to_have_text(["Loss", "Degrees", "Frequency in walks"])
    expect(page.locator("figure svg")).to_have_count(3)
    expect(page.locator("#scores")).to_contain_text("micro F1")
    expect(page.locator("#settings")).to_contain_text("node2vec")
    pixels = "pen.getImageData(0, 0, canvas.width, canvas.height).data"
    page.wait_for_function(f"() => {pixels}.filter(Boolean).length > 9999")


def test_search_finds_markup_as_text_and_lists_its_neighbours(page):
    page.fill("#search", "ONERROR")
    expect(page.locator("#matches button")).to_have_text([MARKUP])
    page.press("#search", "Enter")
    expect(page.locator("#chosen")).to_have_text(MARKUP)
    expect(page.locator("#neighbors span")).to_have_count(10)
    neighbours = page.locator("#neighbors span").all_inner_texts()
    assert all(int(name.removeprefix("node")) % 3 == 0 for name in neighbours)
    page.locator("#neighbors button").first.click()
    expect(page.locator("#chosen")).to_have_text(neighbours[0])
    page.fill("#search", "absent")
    expect(page.locator("#matches")).to_contain_text("No id")


def test_hover_names_a_point_and_zoom_keeps_it_under_the_pointer(page):
    start, other = position(page, MARKUP), position(page, "node1")
    page.mouse.move(*start)
    expect(page.locator("#tip b")).to_have_text(MARKUP)
    page.mouse.wheel(0, -500)
    page.wait_for_function("() => view.scale > 2 * view.fitted")
    assert position(page, MARKUP) == pytest.approx(start, abs=3)
    assert position(page, "node1") != pytest.approx(other, abs=30)
    page.click("#zoom-fit")
    assert position(page, "node1") == pytest.approx(other)


def test_colours_follow_labels_or_clusters(page):
    assert sorted(page.locator("#legend span").all_inner_texts()) == [MARKUP, "second", "third"]
    page.click("#groupings >> text=cluster")
    expect(page.locator("#legend button")).to_have_count(10)
