"""Resident memory, read from Linux's /proc."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path


def megabytes(field="VmRSS"):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def peak_growth(call):
    """How far memory rose during the call, at its highest."""
    Path("/proc/self/clear_refs").write_text("5")
    before = megabytes()
    call()
    return megabytes("VmHWM") - before


def in_fresh_process(function, *arguments):
    """Memory that an earlier measurement freed would hide a later one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
