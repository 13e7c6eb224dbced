"""The model card: what a model learnt from, how, and what it writes."""

import re
from typing import TYPE_CHECKING

from textgen.generation.model import TextModel
from textgen.wording import counted, duration, listed, printable, shortened

if TYPE_CHECKING:
    from textgen.training.run import Run


def model_card(run: "Run", model: TextModel) -> str:
    corpus, plan, progress, loss = run.corpus, run.plan, run.progress, run.saved.val_nats_per_char
    facts = {
        "Corpus": corpus.name,
        "Read as": f"{corpus.mode}, {counted(corpus.characters, 'character')}",
        "Labels": listed(corpus.vocabulary.labels) or "none",
        "Fingerprint": corpus.fingerprint,
        "Network": str(plan.shape),
        "Batch": f"{plan.batch_size} x {plan.seq_length}",
        "Learning rate": f"{plan.learning_rate:.3g}" if run.own_rate is not None else "its own",
        "Dropout": f"{plan.dropout:.2f} of outputs, {plan.recurrent_dropout:.2f} recurrent",
        "Seed": str(plan.seed),
        "Trained": f"{counted(progress.steps, 'step')} in {duration(progress.seconds)} "
        f"on {run.devices}" + (", interrupted" if run.stopped_by else ""),
        "Held-out loss": "not measured" if loss is None else f"{loss:.3f} nats a character",
    }
    table = "\n".join(f"{name:<15}{value}" for name, value in facts.items())
    return (
        "# A textgen model\n\n"
        "A small GRU that writes a character at a time. It imitates its corpus's style, does not "
        "reason, and may repeat passages of it. Run `textgen generate` on this folder.\n\n"
        f"{fenced(table)}\n\n## Samples\n\n{fenced(samples_of(model, 500))}\n"
    )


def samples_of(model: TextModel, length: int, seed: int = 0) -> str:
    """About `length` characters of the model's writing."""
    if model.mode != "lines":
        return model.generate(length=length, seed=seed).strip("\n")
    items = model.generate_many(count=length // 40, length=length, seed=seed)
    return "\n".join(shortened(item, 76) for item in items)


def fenced(text: str) -> str:
    """As a Markdown code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text)}\n{fence}"
