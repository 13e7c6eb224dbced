"""Run by test_devices.py in a network namespace of its own, since workers listen everywhere.

It takes a JSON list of rounds. In each, two workers run `textgen` with the round's arguments.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = """
from textgen.training.callbacks import checkpoints, validation
validation._SHARES = 2  # across workers, each validation takes a second to set up
checkpoints.FIRST_SAVE_SECONDS = checkpoints.SAVE_SECONDS = 0
import textgen.__main__
"""
SET_INTERFACE_FLAGS, UP = 0x8914, 1

assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

for number, (arguments, signal) in enumerate(json.loads(sys.argv[1])):
    cluster = {"worker": [f"localhost:{20_000 + 2 * number + n}" for n in range(2)]}
    workers = []
    for index in range(2):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        command = [sys.executable, "-c", PROGRAM, *arguments]
        workers.append(subprocess.Popen(command, env=os.environ | {"TF_CONFIG": config}))
    try:
        if signal:
            manifest = Path(arguments[arguments.index("-o") + 1], "model.json")
            before = manifest.exists() and manifest.read_bytes()
            while workers[0].poll() is None and before == (
                manifest.exists() and manifest.read_bytes()
            ):
                time.sleep(0.01)
            workers[1].send_signal(signal)
        print(*(worker.wait(timeout=200) for worker in workers), flush=True)
    finally:
        for worker in workers:
            worker.kill()
