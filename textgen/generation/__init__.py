"""A saved model put to use, with no TensorFlow.

settings.py   the sampling options, validated
generator.py  the one-step generator: a state, and the text drawn from it
scoring.py    how well the model predicts a text
model.py      TextModel, the public face of all three
"""
