"""The JavaScript module in Node, and the page in Chromium."""

import json
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import textgen
from textgen import Vocabulary
from textgen.bloom import Filter
from textgen.text import item_keys

from .helpers import NAMES, constant_model, random_model

HOSTILE = '</script><img src=x onerror="window.hacked=1"><!-- $name \u2028'
pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


def in_node(model, expression):
    model.export("model.mjs", overwrite=True)
    program = f"import * as m from './model.mjs'; console.log(JSON.stringify({expression}))"
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", program]))


def test_a_seed_repeats_and_a_stream_is_the_same_text(prose_folder):
    calls = "m.generate('A', {seed: 1}), [...m.stream('A', {seed: 1})].join(''), m.generate('A')"
    first, streamed, other = in_node(textgen.load(prose_folder), f"[{calls}]")
    assert first == streamed != other
    assert len(first) == 501


def test_labels_layers_and_astral_characters():
    model = random_model("documents", "a\né😀", ("x", "y"), layers=2)
    session = model.session(label="y", precision="float32")
    session.feed("😀\né")
    chances = in_node(model, r"m.probabilities('😀\r\ne\u0301', {label: 'y'})")
    assert dict(chances) == pytest.approx(session.probabilities(), abs=0.02)


@pytest.mark.parametrize(
    ("rules", "kept"),
    [("", 4), ("top_k: 3", 3), ("top_p: 0.7", 2), ("min_p: 0.25", 3), ("temperature: 0", 1)],
)
def test_frequencies_match_the_exact_probabilities(rules, kept):
    chances = np.array([0.5, 0.3, 0.15, 0.05])
    model = constant_model(Vocabulary("abcd"), [9, 9, 9, *np.log(chances)])
    counts = Counter(
        in_node(model, f"m.generate('', {{seed: 1, length: 20000, temperature: 1, {rules}}})")
    )
    expected = dict(zip("abcd", 20_000 * chances[:kept] / chances[:kept].sum(), strict=False))
    assert counts == pytest.approx(expected, abs=250)


def test_novel_items_are_new_in_any_letter_case(lines_folder):
    novel = in_node(
        textgen.load(lines_folder), "m.generateMany('', {count: 500, novel: true, seed: 1})"
    )
    assert len({name.lower() for name in novel} - {name.lower() for name in NAMES}) == 500

    model = constant_model(Vocabulary("ßıΣq"), 0, "lines")
    model._filter = Filter.of([item_keys(["SS", "ı", "ς"]).astype(np.uint64)], 3, tile=0)
    call = "m.generateMany('', {count: 2, length: 1, novel: true})"
    assert in_node(model, f"(() => {{ try {{ {call} }} catch (e) {{ return e.found }} }})()") == [
        "q"
    ]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a model's page on a phone's screen. It may raise no error, and fetch nothing."""
    page, requests, errors = browser.new_page(viewport={"width": 360, "height": 700}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)

    def open_page(model, **settings):
        page.goto(model.export("page.html", **settings).resolve().as_uri())
        return page

    yield open_page
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()
    assert (len(requests), errors) == (1, [])


def test_prose_streams_and_stops_by_keyboard(opened, prose_folder):
    page = opened(textgen.load(prose_folder), length=10**9)
    page.keyboard.press("Tab")
    page.keyboard.type("Th")
    expect(page.locator("#bars li").first).to_contain_text("e")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#output")).to_contain_text(re.compile(".{300}", re.DOTALL))
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_contain_text("characters.")
    assert page.locator("#output").text_content().startswith("Th")


def test_a_list_deals_new_items(opened, lines_folder):
    page = opened(textgen.load(lines_folder))
    page.get_by_label("Start with").fill("Ma")
    page.get_by_role("button", name="Deal new items").click()
    expect(page.locator("#status")).to_have_text("24 items.")
    items = set(page.locator("#output li").all_text_contents()) - set(NAMES)
    assert [item[:2] for item in items] == ["Ma"] * 24


def test_markup_stays_text(opened):
    model = random_model("documents", "".join(dict.fromkeys(HOSTILE)), (HOSTILE, "plain"))
    model._name = HOSTILE
    page = opened(model)
    page.get_by_label("Style").select_option(index=1)
    page.get_by_label("Start with").fill(HOSTILE)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_contain_text("characters.")
    for selector in "h1", "option:checked", "#output span:first-child":
        assert page.locator(selector).text_content() == HOSTILE
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
