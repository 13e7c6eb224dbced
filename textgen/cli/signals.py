"""Answers Ctrl-C at once. Python's own handlers must wait until TensorFlow has finished a step."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from textgen.cli import terminal

_SHOW_CURSOR = b"\x1b[?25h\n"


def leave_on_sigterm() -> None:
    """By an exception, so that whatever is half done is cleared away."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


@contextmanager
def signals_answered() -> Iterator[None]:
    listening, ringing = socket.socketpair()
    ringing.setblocking(False)
    earlier = signal.set_wakeup_fd(ringing.fileno())
    threading.Thread(target=_listen, args=(listening,), daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        ringing.close()


def _listen(listening: socket.socket) -> None:
    with listening:
        stopping = False
        while received := listening.recv(1):
            if stopping and received[0] == signal.SIGINT:
                if sys.stderr.isatty():
                    os.write(2, _SHOW_CURSOR)
                os._exit(130)  # a save is atomic, so the folder stays whole
            if not stopping and received[0] in (signal.SIGINT, signal.SIGTERM):
                stopping = True
                terminal.say("Finishing this step, and saving. Ctrl-C now leaves at once.")
