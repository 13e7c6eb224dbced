"""Training through `fit`, 512 units, batch 32 x 64, AdamW"""

import textgen
from benchmarks.common import print_rates, side_by_side
from benchmarks.peers import fit_timer, stock_keras
from textgen.training.backend import keras


def run(corpora):
    text = corpora[0].read_text(encoding="utf-8")
    vocabulary = textgen.Vocabulary.from_text(text)

    def timer(network, steps):
        net = network(len(vocabulary), 64, 512)
        return fit_timer(net, keras.optimizers.AdamW(), vocabulary.encode(text), 32, 64, steps)

    contenders = {"stock Keras": timer(stock_keras, 10), "textgen": timer(textgen.MyModel, 30)}
    print_rates(side_by_side(contenders, rounds=5), peer="stock Keras")
