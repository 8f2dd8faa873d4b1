"""The viewer in a real browser. It needs `chromium` on PATH, and `playwright` from PyPI."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BINARY = os.environ.get("COREFLAB_BIN", Path(__file__).parents[2] / "target/release/coreflab")
MARKUP = '</script><img src=x onerror="document.title=1"> &amp; <!--'
FILLER = "Nothing  happened\nthat day.\n\n" * 200
# A mention is {words|its entity in the key|in the response}.
STORY = (f"{{Anna|a|a}} met {{Tom|t|t}}.\n\n{FILLER}{{She|a|a}} wrote {{{MARKUP}|m|m}}, and {{he|t|t}} read {{it|m|m}}.\n\n"
         f"{FILLER}Then {{she|a|t}} left.\n\n{FILLER}{{Anna|a|a}} slept.\n")
MENTION = re.compile(r"\{(.*?)\|(.)\|(.)\}")
TEXT = MENTION.sub(r"\1", STORY)


def chains(side):
    found = {}
    for mention in MENTION.finditer(STORY):
        start = len(MENTION.sub(r"\1", STORY[:mention.start()]))
        found.setdefault(mention[side], []).append([start, start + len(mention[1])])
    return list(found.values())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    for name, side in (("key", 2), ("response", 3)):
        line = {"doc_key": "<b>story", "text": TEXT, "char_clusters": chains(side)}
        (folder / f"{name}.jsonl").write_text(json.dumps(line) + "\n")
    for command in ("score key.jsonl response.jsonl", "report last --out report.html"):
        subprocess.run([BINARY, "--db", "store.db", *command.split()], cwd=folder, check=True)
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "there is no chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, report):
    """The report, which may load nothing else and raise no error."""
    page, faults, requests = browser.new_page(), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    yield page
    assert (faults, requests) == ([], [report])


def check_stop(page, status, words):
    expect(page.locator("output")).to_have_text(status)
    expect(page.locator(".current")).to_have_text(words)
    expect(page.locator(".current").first).to_be_in_viewport()


def test_the_text_is_whole_and_markup_stays_text(page):
    for side in ("Key", "Response"):
        assert "".join(page.locator(f".row [data-side={side}]").all_text_contents()) == TEXT
    assert page.locator("img, summary b").count() == 0


def test_a_click_follows_an_entity_and_keys_step_through_it(page):
    page.locator("nav [data-side=Key] a", has_text="Anna").click()
    check_stop(page, "1 of 4: Anna", ["Anna"])
    expect(page.locator(".row .followed")).to_have_text(["Anna", "She", "she", "Anna"])
    for key, status, word in (("n", 2, "She"), ("ArrowRight", 3, "she"), ("p", 2, "She"), ("p", 1, "Anna"), ("p", 4, "Anna")):
        page.keyboard.press(key)
        check_stop(page, f"{status} of 4: Anna", [word])
    page.locator(".row [data-side=Response] span", has_text=re.compile("^he$")).click()
    page.get_by_role("button", name="Next").click()
    check_stop(page, "3 of 3: Tom", ["she"])
    page.keyboard.press("Escape")
    expect(page.locator(".followed, .current")).to_have_count(0)


def test_a_type_of_error_filters_the_rows(page):
    rows = page.locator(".row:not([hidden])")
    whole = rows.count()
    page.select_option("select", "conflated_entities")
    check_stop(page, "1 of 1: conflated_entities", ["she", "she"])
    expect(rows).to_have_count(1)
    page.locator(".current").last.click()
    expect(rows).to_have_count(3)
    page.keyboard.press("Escape")
    expect(rows).to_have_count(1)
    page.keyboard.press("Escape")
    expect(rows).to_have_count(whole)
    expect(page.locator("[data-errors]").first).to_be_in_viewport()


def test_it_reads_without_its_script(browser, report):
    page = browser.new_page(java_script_enabled=False)
    page.goto(report)
    assert page.locator(".controls").is_hidden()
    page.locator("nav [data-side=Response] a", has_text="script").click()
    assert page.locator(":target").text_content() == MARKUP


def test_the_policy_stops_any_other_script(browser, report, tmp_path):
    page = browser.new_page()
    page.goto(report)
    (changed := tmp_path / "changed.html").write_text(page.content().replace("<h1>", "<script>window.ran = 1</script><h1>"))
    page.goto(changed.as_uri())
    assert page.evaluate("window.ran") is None
