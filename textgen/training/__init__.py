"""A corpus to a model folder.

Without TensorFlow, so that a mistake is reported at once:
    job.py        `textgen.train`: checks the options, reads the corpus, claims the folder
    budget.py     how long to train
    plan.py       the network's size and every setting
    batches.py    spans to windows of ids

With it:
    backend.py    imports it quietly
    model.py      MyModel: the network, its train_step and its test_step
    forward.py    the forward pass that those two steps use
    fused.py      the C kernels as TensorFlow operations
    optimizer.py  Muon and AdamW
    callbacks.py  the schedule, validation and saving
    run.py        puts them together, and calls `fit`
"""
