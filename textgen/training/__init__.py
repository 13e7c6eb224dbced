"""A corpus to a model folder.

Without TensorFlow:
    train.py         `textgen.train`
    options.py       what the user asks for
    budget.py        how long to train
    job.py           reads the corpus, and claims the folder
    overrides.py     the settings given by hand
    planning.py      chooses the network's size and the other settings
    plan.py          the result
    batches.py       spans to windows of ids
    record.py        what a run writes down about itself
    resuming.py      and how that is taken up again
    base_model.py    a trained model's weights, for fine-tuning
    cluster.py       this worker's place in TF_CONFIG
    interruption.py  Ctrl-C and SIGTERM
    baseline.py      an n-gram model to compare with
    verdict.py       what a run achieved, and what would help
    card.py          the model card

With it:
    backend.py       imports it quietly
    model.py         MyModel: the network, its train_step and its test_step
    hooks.py         what it adds to Keras's callbacks
    tuning.py        what it trims from TensorFlow's work around the kernels
    forward.py       the forward pass that those two steps use
    shortlist.py     a cheaper softmax for large alphabets
    fused.py         the C kernels as TensorFlow operations
    optimizer.py     Muon and AdamW
    devices.py       CPUs, GPUs and workers
    assembly.py      makes the network and its optimizer on them
    feed.py          batches as datasets
    snapshot.py      everything that changes, as arrays
    callbacks/       the schedule, logs, validation and saving
    run.py           puts them together, and calls `fit`
"""
