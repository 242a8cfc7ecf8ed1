"""Seeing that processes end."""

import time
from contextlib import suppress

import psutil


def survivors(processes):
    """Those that have not ended after a generous wait. They are killed, so as not to linger."""
    for _ in range(2000):
        if not (processes := list(filter(_is_alive, processes))):
            break
        time.sleep(0.01)
    for process in processes:
        process.kill()
    return processes


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
