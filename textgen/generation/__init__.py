"""A saved model put to use, with no TensorFlow.

settings.py   the sampling options, validated
generator.py  the one-step generator: a state, and the text drawn from it
labels.py     which id a text opens with
stopping.py   ends samples before a stop text
judging.py    the rules that reject whole samples
writer.py     a prompt and settings to samples
session.py    a text that grows
scoring.py    how well the model predicts a text
model.py      TextModel, the public face of them all
"""
