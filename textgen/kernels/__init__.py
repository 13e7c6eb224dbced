"""The hot loops, in C, and the plain NumPy network that stands in for them without a compiler.

    paths.py      which instruction set runs
    product.py    matrix products for training
    scan.py       a GRU layer's forward and backward scan
    loss.py       cross-entropy, for training
    network.py    what sampling and scoring ask of a trained network
    reference.py  that network in NumPy
    drawing.py    and its sampling rules
    compiled.py   that network in C
    arrays.py, threads.py, memory.py   what the others need to call the C quickly

Nothing enters the C before these modules have checked its shapes, types and ids.
"""
