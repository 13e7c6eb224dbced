"""A corpus to a model folder. The first three need no TensorFlow, so mistakes are told at once.

train.py         `textgen.train`
request.py       what the user asks for
job.py           reads the corpus, and claims the folder
planning/        chooses the network's size and the other settings
network/         MyModel and its optimizer
devices.py       CPUs, GPUs and workers
cluster.py       this worker's place in TF_CONFIG
assembly.py      makes the network on those devices
base_model.py    a trained model's weights, for fine-tuning
batches.py       spans to windows of ids
feed.py          those as datasets
run.py           puts it all together, and calls `fit`
callbacks/       the schedule, logs, validation and saving
interruption.py  Ctrl-C and SIGTERM
state/           what a run saves, to go on later
report/          what a run achieved
"""
