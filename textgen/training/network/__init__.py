"""The Keras side. Only model.py is needed to follow the rest of textgen.

model.py      MyModel: the network, its train_step and its test_step
forward.py    the forward pass that those two steps use
fused.py      the C kernels as TensorFlow operations
shortlist.py  a cheaper softmax for large alphabets
hooks.py      what MyModel adds to Keras's callbacks
tuning.py     what it trims from TensorFlow's work around the kernels
optimizer.py  Muon and AdamW
"""
