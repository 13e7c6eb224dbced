"""The exports' speed and size, 512 units"""

import shutil

from playwright.sync_api import sync_playwright

import textgen
from benchmarks.common import print_rates, scratch, seconds, side_by_side, small_run
from benchmarks.peers import tutorial_sampler
from textgen.backend import tf

LENGTH = 5000


def run(corpora):
    with small_run(corpora[0]) as folder:
        model = textgen.load(folder)
    tutorial = tutorial_sampler(model.vocabulary.characters, units=512)
    with scratch() as folder, sync_playwright() as playwright:
        saved = tf.saved_model.load(model.export(folder / "saved", length=LENGTH))
        html = model.export(folder / "page.html", length=LENGTH)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(html.as_uri())

        def in_the_page():
            page.get_by_role("button", name="Write").click()
            page.wait_for_function("() => document.querySelector('#output').ariaBusy == 'false'")

        row = {"prompt": "", "label": "", "length": LENGTH, "seed": 1, "temperature": 0.8}
        row = {name: tf.constant([value]) for name, value in row.items()}
        generate, default = (saved.signatures[name] for name in ("generate", "serving_default"))
        contenders = {
            "the tutorial's loop": lambda: 300 / seconds(tutorial, 300),
            "SavedModel, `generate`": lambda: LENGTH / seconds(generate, **row),
            "SavedModel, `serving_default`": lambda: LENGTH / seconds(default, row["prompt"]),
            "the page, in Chromium": lambda: LENGTH / seconds(in_the_page),
        }
        print_rates("", side_by_side(contenders, rounds=9), "the tutorial's loop")
        print(f"\nThe page is {html.stat().st_size / 1e6:.2f} MB.")
