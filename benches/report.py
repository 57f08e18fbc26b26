"""Timing, and printing results as Markdown."""

import platform
import statistics
import time
from pathlib import Path

from artmap_rs import _core

REPEATS = 5


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(*calls, repeats=REPEATS):
    """The median time of each call. They take turns, so that drift affects all alike."""
    rounds, start = [], time.perf_counter()
    # Quick calls get more rounds, to steady their medians.
    while len(rounds) < repeats or time.perf_counter() - start < 0.5:
        rounds.append([seconds(call) for call in calls])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def duration(value):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if value >= size:
            return f"{value / size:.3g} {unit}"
    return f"{value * 1e6:.3g} µs"


def times(ratio):
    return f"{ratio:.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.2f}×"


def markdown(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def table(title, header, rows):
    print(f"\n### {title}\n\n{markdown(header, list(rows))}", flush=True)


def machine(level=None):
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    print(f"{names[0] if names else platform.processor()}, {level or _core.simd_levels()[0]}")
