"""A model to a file or folder that runs without textgen. docs/exporting.md describes each.

exporting.py     writes a format, checks it, and puts it in place
exported.py      what is exported, and its description
destination.py   an export appears whole or not at all, and replaces only an export
probe.py         holds an export to its model
formats/         one file a format
graph/           the generator in plain TensorFlow operations; `OneStep` is its public face
"""
