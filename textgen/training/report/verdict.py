"""What a run achieved, and what would help, in plain words."""

from dataclasses import dataclass

from textgen.corpus.copying import copied_items, copied_text, passage_length
from textgen.corpus.corpus import Corpus
from textgen.generation.model import TextModel
from textgen.training.planning.plan import Plan
from textgen.training.planning.rules import more_time_helps
from textgen.training.report.baseline import kneser_ney
from textgen.training.state.record import Progress

_BASELINE_CHARACTERS = 1_200_000
_BASELINE_ORDERS = 7
_OVERFITTED = 0.03  # nats by which the held-out loss has risen from its lowest


@dataclass(frozen=True)
class Verdict:
    loss: str
    copying: str
    needs_time: bool  # or else more text


def judge(corpus: Corpus, plan: Plan, progress: Progress, model: TextModel) -> Verdict:
    latest, best = progress.val_loss, progress.kept_val_loss
    has_risen = latest is not None and best is not None and latest > best + _OVERFITTED
    needs_time = more_time_helps(plan, progress.steps) and not has_risen
    return Verdict(_compare(corpus, best), _copying(corpus, model), needs_time)


def _compare(corpus: Corpus, loss: float | None) -> str:
    if loss is None:
        return "The corpus is too small to measure a held-out loss."
    stride = -(-corpus.training_size // _BASELINE_CHARACTERS)
    texts = ([*map(corpus.ids_of, spans)] for spans in (corpus.training[::stride], corpus.held_out))
    baseline = min(kneser_ney(next(texts), next(texts), len(corpus.vocabulary), _BASELINE_ORDERS))
    gain = 1 - loss / baseline
    relation = f"{abs(gain):.0%} {'better' if gain >= 0 else 'worse'} than"
    return (
        f"Held-out loss: {loss:.3f} nats a character, "
        f"{relation if abs(gain) > 0.005 else 'as good as'} "
        f"the {baseline:.3f} from counting n-grams"
        + ("." if stride == 1 else " in part of the corpus.")
    )


def _copying(corpus: Corpus, model: TextModel) -> str:
    if corpus.mode == "lines":
        items = model.generate_many(count=200, length=min(1000, 2 * corpus.longest_span), seed=0)
        return f"Of 200 items that it wrote, {copied_items(corpus, items):.0%} are in the corpus."
    texts = model.generate_many(count=8, length=500, seed=0)
    share = copied_text(corpus, "\uffff".join(texts))  # no copy runs across that
    return (
        f"Of a sample, {share:.0%} is copied from the corpus "
        f"(in stretches of {passage_length(corpus)} characters or more)."
    )
