"""This process's place among several workers, from TF_CONFIG."""

import json
import os
from typing import NamedTuple

from textgen.errors import TextgenError


class Cluster(NamedTuple):
    workers: int = 1
    is_chief: bool = True  # only the chief writes


def find_cluster() -> Cluster:
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        jobs = config.get("cluster", {})
        workers = len(jobs.get("chief", [])) + len(jobs.get("worker", []))
        if workers <= 1:
            return Cluster()
        kind, index = config["task"]["type"], config["task"]["index"]
        if kind in ("chief", "worker") and index in range(len(jobs[kind])):
            return Cluster(workers, (kind, index) == ("chief" if "chief" in jobs else "worker", 0))
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise TextgenError(
        'TF_CONFIG must be like {"cluster": {"worker": ["a:2222", "b:2222"]}, '
        '"task": {"type": "worker", "index": 0}}.'
    )
