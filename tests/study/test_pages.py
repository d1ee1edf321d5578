"""The HTML pages and SVG files, in Chromium."""

import re
import shutil
from itertools import pairwise
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import pytest
from harness import call, result, write_project, write_subject, write_table
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
HOSTILE = "\"'><img src=x onerror=alert(1)>&amp;]]><script>alert(2)"
CLOSING = "</template></svg></title></script>"
PAGES = {"study": 7, "score": 2, "replay": 2, "report": 1}

LOWEST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
  const paper = light(getComputedStyle(document.body).backgroundColor);
  const lowest = (selector, property) => Math.min(...[...document.querySelectorAll(selector)]
    .map((it) => light(getComputedStyle(it)[property]) / paper).map((it) => Math.max(it, 1 / it)));
  const text = Math.min(lowest("p, td, h4, dt, a, summary", "color"), lowest("svg text", "fill"));
  return {paper, text, marks: lowest("svg path:not(.grid)", "color")};
}"""
MISPLACED_LABELS = """() => [...document.querySelectorAll("svg")].flatMap((plot) => {
  const frame = plot.getBoundingClientRect();
  const labels = [...plot.querySelectorAll("text")].map((it) => [it, it.getBoundingClientRect()]);
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return labels.filter(([, box]) => box.left < frame.left || box.right > frame.right
    || box.bottom > frame.bottom || labels.some(([, other]) => other !== box && meet(box, other)))
    .map(([label]) => label.textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if that loads anything, complains or raises a dialog."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("request", lambda it: it.is_navigation_request() or trouble.append(it.url))

    def note(event):
        trouble.append(event)

    for event in ["console", "pageerror", "dialog"]:
        page.on(event, note)

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    page.close()
    assert trouble == []


def import_tests(folder, names):
    write_project(folder, {})
    cases = "".join(f'<testcase name={quoteattr(name)} time="0.1"/>' for name in names)
    (folder / "run.xml").write_text(f"<testsuite>{cases}</testsuite>", encoding="utf-8")
    call(folder, "import", "run.xml")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """All four pages, with markup in every name that they show."""
    folder = tmp_path_factory.mktemp("pages") / HOSTILE
    suite = write_subject(folder, [CLOSING + HOSTILE, "\x1b[2J\u202e", "v3"], sizes=(1, 2, 5, 20))

    def save(command, *arguments):
        call(folder, command, *arguments, "--html", f"{command}.html", "--svg", command)

    save("study", ".", "--seeds", 5, "--technique", "T2,T3,T4,T5,T6,T7,T8,T9,risk")
    for name, technique in [(HOSTILE, "T4"), ("W" * 100, "native")]:
        (folder / name).write_text(call(folder, "order", suite, "-t", technique).stdout)
    save("score", ".", "--order", HOSTILE, "--order", "W" * 100)
    failing = [
        (run, f"t{test}", "fail" if test == run else "pass", 1)
        for run in range(4)
        for test in range(4)
    ]
    write_table(folder / "past/history.csv", "run,test,status,duration", failing)
    save("replay", "past", "--technique", "native,risk")
    import_tests(folder, [f"{CLOSING}{HOSTILE}\t{number}" for number in range(20)])
    save("report")
    return folder


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_readable_in_light_and_dark_and_on_a_phone(pages, visit, name):
    page = visit(pages / f"{name}.html")
    assert page.locator("figure svg").count() == PAGES[name]
    assert page.evaluate(MISPLACED_LABELS) == []
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        contrast = page.evaluate(LOWEST_CONTRAST)
        assert (contrast["paper"] > 0.5) == (scheme == "light")
        # WCAG's least ratios for text and for graphics.
        assert contrast["text"] >= 4.5
        assert contrast["marks"] >= 3
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize("name", ["study", "score", "report"])
def test_hostile_names_stay_text(pages, visit, name):
    page = visit(pages / f"{name}.html")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    shown = page.locator("main").inner_text()
    assert HOSTILE in shown
    assert not re.search("[\x1b\u202e]", shown)
    if name == "report":
        page.get_by_role("button", name="Next").first.click()
        last = page.locator("table").first.locator("td").last
        assert last.text_content() == f"{CLOSING}{HOSTILE}\\t19"


def test_plots_save_as_svg_from_the_command_and_from_the_page(pages, visit):
    def drawing(path):
        return [(part.tag, part.attrib, part.text) for part in ElementTree.parse(path).iter()]

    for name, count in PAGES.items():
        assert len([drawing(path) for path in (pages / name).glob("*.svg")]) == count
    page = visit(pages / "study.html")
    with page.expect_download() as download:
        page.get_by_text("Save as SVG").first.click()
    assert download.value.suggested_filename == "apfdc-hard.svg"
    assert drawing(download.value.path()) == drawing(pages / "study/apfdc-hard.svg")


def corners(path):
    """Of each line or area, as fractions of the frame that the grid spans."""
    paths = [it for it in ElementTree.parse(path).iter() if it.tag.endswith("path")]
    left, bottom, right = map(float, re.findall(r"[\d.]+", paths[6].get("d")))
    top = float(re.findall(r"[\d.]+", paths[11].get("d"))[1])
    return [
        [
            ((float(x) - left) / (right - left), (bottom - float(y)) / (bottom - top))
            for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", it.get("d"))
        ]
        for it in paths[12:]
    ]


def area(points):
    steps = pairwise(points)
    return sum((x2 - x1) * (y1 + y2) / 2 for (x1, y1), (x2, y2) in steps)


@pytest.mark.parametrize("order", ["E C B A D", "C A"])
def test_the_shaded_areas_are_the_metrics(tmp_path, order):
    write_table(tmp_path / "tests.csv", "test,cost", zip("ABCDE", [1, 0, 10, 1, 3], strict=True))
    faults = [("f", "C", 5), ("g", "E", 1), ("h", "B", 2)]
    write_table(tmp_path / "faults.csv", "fault,test,cost", faults)
    (tmp_path / "coverage.txt").write_text("1 2\n3\n1 4 5\n6\n1\n")
    arguments = ["score", ".", "--order", "-", "--partial", "--svg", "."]
    scores = result(tmp_path, *arguments, stdin=order.replace(" ", "\n"))
    for plot, metric in [("faults.svg", "apfdc"), ("coverage.svg", "ce")]:
        assert area(corners(tmp_path / plot)[0]) == pytest.approx(scores[metric], abs=0.001)


def test_a_replay_s_curve_rises_as_each_failure_is_caught(pages):
    """In native order, run n of four fails at its nth test."""
    native = corners(pages / "replay/caught.svg")[1]
    rises = [(x, y) for (_, before), (x, y) in pairwise(native) if y > before]
    assert rises == [pytest.approx((n / 4, n / 4), abs=0.001) for n in range(1, 5)]


def test_any_of_100_000_tests_can_be_found_in_a_small_document(tmp_path, visit):
    import_tests(tmp_path, [f"test_{number:06}" for number in range(100_000)])
    call(tmp_path, "report", "--html", "report.html")
    assert (tmp_path / "report.html").stat().st_size < 8_000_000
    page = visit(tmp_path / "report.html")
    assert page.locator("*").count() < 2000
    assert page.locator("output").first.inner_text() == "1 to 15 of 100000"
    page.get_by_role("searchbox").first.fill("TEST_09999")
    assert page.locator("output").first.inner_text() == "1 to 10 of 10"
    assert page.locator("table").first.locator("td").last.inner_text() == "test_099999"
    page.get_by_role("searchbox").first.fill("no such test")
    assert page.locator("output").first.inner_text() == "No row matches"
