"""Sampling one stream, 512 units"""

import textgen
from benchmarks.common import print_rates, seconds, side_by_side, small_run
from benchmarks.peers import tutorial_sampler


def run(corpora):
    with small_run(corpora[0]) as folder:
        model = textgen.load(folder)
    tutorial = tutorial_sampler(model.vocabulary.characters, units=512)

    def rate(length, **options):
        return lambda: length / seconds(model.generate, length=length, **options)

    contenders = {
        "the tutorial's loop": lambda: 300 / seconds(tutorial, 300),
        "textgen": rate(50_000),
        "textgen, float32": rate(10_000, precision="float32"),
    }
    print_rates(side_by_side(contenders, rounds=7), peer="the tutorial's loop")
