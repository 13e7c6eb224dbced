"""A run that is killed 100 times, at random moments"""

import multiprocessing
import random
import time

import textgen
from benchmarks.common import print_table, scratch
from textgen.checkpoint.reading import read_manifest
from textgen.training.callbacks import checkpoints

KILLS = 100
SETTINGS = {"steps": 1500, "units": 128, "batch_size": 4, "seq_length": 8, "seed": 1}


def train(corpus, folder, **options):
    checkpoints.FIRST_SAVE_SECONDS = checkpoints.SAVE_SECONDS = 0  # as often as it can
    textgen.train(corpus, folder, **options)


def saved_steps(folder):
    return read_manifest(folder).steps if (folder / "model.json").exists() else 0


def run(corpora):
    processes, pauses = multiprocessing.get_context("forkserver"), random.Random(0)
    processes.set_forkserver_preload(["textgen.training.run"])  # imports TensorFlow only once
    mid_save = 0
    with scratch() as root:
        killed, whole = root / "killed", root / "whole"
        for kill in range(KILLS):
            before, options = saved_steps(killed), {"resume": True} if kill else SETTINGS
            process = processes.Process(target=train, args=(corpora[0], killed), kwargs=options)
            process.start()
            while saved_steps(killed) == before:
                assert process.is_alive(), "the run ended by itself"
                time.sleep(0.005)
            time.sleep(pauses.uniform(0, 0.06))
            process.kill()
            process.join()
            unfinished = (killed / ".textgen-unfinished").exists()
            mid_save += unfinished or len(list(killed.glob("*.safetensors"))) > 3
            textgen.load(killed).generate()
        textgen.train(corpora[0], killed, resume=True)
        textgen.train(corpora[0], whole, **SETTINGS)
        same = read_manifest(killed).files == read_manifest(whole).files
    print_table(
        ["kills, each leaving a usable model", "of them mid-save", "ends as an unbroken run does"],
        [[str(KILLS), str(mid_save), "bit for bit" if same else "NO"]],
    )
