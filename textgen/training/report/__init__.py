"""What a run achieved.

baseline.py  an n-gram model to compare with
verdict.py   the result in plain words, and what would help
card.py      the model card
"""
