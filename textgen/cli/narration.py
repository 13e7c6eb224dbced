"""Runs `textgen train`, and tells the user what happens."""

import math
import os
import shlex
import subprocess
from typing import TYPE_CHECKING

import typer

from textgen.cli import terminal
from textgen.cli.preview import describe_corpus
from textgen.cli.signals import leave_on_sigterm, signals_answered
from textgen.cli.terminal import say
from textgen.training.job import prepared
from textgen.training.report.verdict import judge
from textgen.training.request import Request
from textgen.wording import counted, duration

if TYPE_CHECKING:
    from textgen.training.run import Run


def run_training(request: Request, json: bool) -> None:
    leave_on_sigterm()
    with prepared(request) as job:
        say(describe_corpus(job.corpus))
        run = job.start()
        from textgen.cli.progress import progress_display

        say(_describe_plan(run))
        with progress_display(run) as callbacks, signals_answered():
            run.fit(callbacks)

    progress, loss = run.progress, run.saved.val_nats_per_char
    if run.devices.is_chief and not terminal.quiet:
        say(_describe_interruption(run) if run.stopped_by else _describe_result(run))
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


def _describe_interruption(run: "Run") -> str:
    done = f"{counted(run.progress.steps, 'step')} in {duration(run.progress.seconds)}"
    return f"Stopped after {done}, and saved in {run.folder}. To go on:\n  {_resume_command(run)}"


def _describe_result(run: "Run") -> str:
    progress, verdict = run.progress, judge(run.corpus, run.plan, run.progress, run.model)
    advice = "More text would help it; more time would not."
    if verdict.needs_time:
        minutes = math.ceil(3 * progress.seconds / 60) or 1
        advice = f"More time would help it:\n  {_resume_command(run)} --time {minutes}m"
    return (
        f"Trained for {counted(progress.steps, 'step')} in {duration(progress.seconds)}, "
        f"{progress.steps / run.plan.steps_per_epoch:.1f} times through the corpus.\n"
        f"{verdict.loss}\n{verdict.copying}\n{advice}\n"
        f"Saved in {run.folder}. Next:\n  {_command('generate', str(run.folder))}"
        + (" --novel" if run.corpus.mode == "lines" else "")
    )


def _resume_command(run: "Run") -> str:
    paths = map(str, run.job.request.paths)
    return _command("train", *paths, "--out", str(run.folder), "--resume")


def _command(*arguments: str) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["textgen", *arguments])
