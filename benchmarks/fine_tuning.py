"""Fine-tuning against training from scratch, on 20,000 characters of each corpus"""

import textgen
from benchmarks.common import DATA, print_table, scratch, text_of


def run(corpora):
    rows = []
    with scratch() as folder:
        textgen.train(DATA / "shakespeare.txt", folder / "base", time=30, seed=1)
        for corpus in corpora:
            if corpus == DATA / "shakespeare.txt":
                print("The base model is of that text. Give another with --corpus.\n")
                continue
            text, small = text_of(corpus), folder / "small.txt"
            small.write_text(text[:20_000], encoding="utf-8")
            models = (
                textgen.train(small, folder / "new", overwrite=True, base_model=base, seed=1)
                for base in (None, folder / "base")
            )
            losses = (model.score(text[20_000:40_000]).nats_per_char for model in models)
            rows.append([corpus.name, *(f"{loss:.3f}" for loss in losses)])
    print_table(["nats a character on the next 20,000", "from scratch", "from Shakespeare"], rows)
