"""A corpus and a budget to every setting of a run, with no TensorFlow.

budget.py     how long to train
overrides.py  the settings given by hand
rules.py      chooses the rest
plan.py       the result
"""
