"""Files to a `Corpus`: ids on disk, cut into spans to train on and spans to hold out.

    options.py    how the user asks for it to be read
    sources.py    paths to streams of bytes: folders, stdin, gzip
    formats.py    tells text from PDFs, spreadsheets and other binary files
    encoding.py   bytes to characters
    gutenberg.py  leaves out Project Gutenberg's header and licence
    files.py      those four together: a file as clean text
    tables.py     CSV, TSV and JSON to rows
    columns.py    a table's header, and its column of text
    sorting.py    which files are read as tables
    modes.py      whether a text is prose, a list or documents
    items.py      files to the texts that are learnt, each from a fresh state
    store.py      those texts to ids on disk
    held_out.py   which of them are not trained on
    reading.py    `read_corpus`, which runs it all
    corpus.py     the result
    copying.py    how much of a sample it has too

Everything is read in a stream, so memory does not grow with the corpus.
"""
