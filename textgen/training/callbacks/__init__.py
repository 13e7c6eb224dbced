"""What happens between a run's steps, as ordinary Keras callbacks, in the order of their calls.

schedule.py     counts steps and time, sets the learning rate, and stops
averaging.py    the average of the recent weights, which is what is validated and saved
log.py          metrics.jsonl and TensorBoard
                (then the user's own, and the progress display)
validation.py   the held-out loss, and the best weights
checkpoints.py  notices an exploding loss, saves, and keeps a good state to roll back to

base.py has what they share, and status.py and notebook.py show a run.
"""
