"""A corpus to a model folder.

Without TensorFlow:
    train.py         `textgen.train`
    options.py       what the user asks for
    budget.py        how long to train
    job.py           reads the corpus, and claims the folder
    plan.py          the network's size and every setting
    batches.py       spans to windows of ids
    record.py        what a run writes down about itself
    resuming.py      and how that is taken up again
    base_model.py    a trained model's weights, for fine-tuning
    cluster.py       this worker's place in TF_CONFIG
    interruption.py  Ctrl-C and SIGTERM
    card.py          the model card

With it:
    backend.py       imports it quietly
    model.py         MyModel: the network, its train_step and its test_step
    hooks.py         its base class, which adds to Keras's callbacks
    forward.py       the forward pass that those two steps use
    fused.py         the C kernels as TensorFlow operations
    optimizer.py     Muon and AdamW
    devices.py       CPUs, GPUs and workers
    assembly.py      makes the network and its optimizer on them
    feed.py          batches as datasets
    snapshot.py      everything that changes, as arrays
    callbacks/       the schedule, logs, validation and saving
    run.py           puts them together, and calls `fit`
"""
