"""Files to a `Corpus`: ids on disk, cut into spans to train on and spans to hold out."""
