"""The model folder, where training and generation meet. docs/model-format.md describes it.

manifest.py  what model.json says, and the checks that it makes sense
reading.py   a folder to a model, or a clear error
writing.py   claiming a folder, and saving into it atomically
metrics.py   metrics.jsonl, the log of a run's steps
"""
