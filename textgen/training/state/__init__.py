"""What a run saves, so that it goes on bit for bit.

record.py    the plan and the progress, in model.json
snapshot.py  everything that changes, as arrays
resuming.py  opens both again, and refuses a changed request
"""
