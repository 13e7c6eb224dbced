"""The generator in TensorFlow's core operations, so that a saved one loads anywhere.

strings.py   strings to ids and back
network.py   one step of the network
drawing.py   logits to a drawn id
writer.py    those three together: a next character, whole samples, scores
one_step.py  OneStep, which makes a writer of a MyModel
"""
