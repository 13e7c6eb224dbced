"""Runs `textgen train`, and tells the user what happens."""

import shlex
import signal
import sys
from typing import TYPE_CHECKING

import typer

from textgen.cli import terminal
from textgen.cli.preview import describe_corpus
from textgen.cli.signals import signals_answered
from textgen.cli.terminal import say
from textgen.training.job import prepared
from textgen.training.options import Options
from textgen.wording import counted, duration

if TYPE_CHECKING:
    from textgen.training.run import Run


def run_training(options: Options, json: bool) -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with prepared(options) as job:
        say(describe_corpus(job.corpus))
        run = job.start()
        from textgen.cli.progress import progress_display

        say(_describe_plan(run))
        with progress_display(run) as callbacks, signals_answered():
            run.fit(callbacks)

    progress, loss, folder = run.progress, run.saved.val_nats_per_char, shlex.quote(str(job.folder))
    say(
        f"{'Stopped after' if run.stopped_by else 'Trained for'} "
        f"{counted(progress.steps, 'step')} in {duration(progress.seconds)}."
        + ("" if loss is None else f" Held-out loss: {loss:.3f} nats a character.")
    )
    if run.stopped_by:
        say(f"Saved in {job.folder}. To go on:\n  {_resume_command(run)}")
    elif run.devices.is_chief:
        say(f"Saved in {job.folder}. Next:\n  textgen generate {folder}")
    if json:
        terminal.json_result(
            model=str(job.folder),
            steps=progress.steps,
            seconds=progress.seconds,
            val_nats_per_char=loss,
        )
    if run.stopped_by:
        raise typer.Exit(128 + run.stopped_by)


def _describe_plan(run: "Run") -> str:
    plan, progress = run.plan, run.progress
    if run.spent >= 1:
        return "This run has spent its budget. To train more, add --time, --steps or --epochs."
    verb = "Resuming" if run.job.resumed else "Fine-tuning" if run.job.base else "Training"
    limit = counted(plan.steps - progress.steps, "step")
    if plan.seconds is not None:
        limit = f"up to {duration(plan.seconds - progress.seconds)}"
    batches = f"in batches of {plan.batch_size} x {plan.seq_length}"
    return f"{verb} {plan.shape}, {batches}, for {limit} on {run.devices}."


def _resume_command(run: "Run") -> str:
    paths = map(str, run.job.options.paths)
    return shlex.join(["textgen", "train", *paths, "--out", str(run.folder), "--resume"])
