"""The benchmark's stopwatch: each piece of work gets a new process."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import psutil

_PATIENCE = 5  # seconds of repeats, after which no other begins


@dataclass(frozen=True)
class Part:
    """What work returns when only a part of it is to count: its answer, and that part's time."""

    answer: Any
    seconds: float


@dataclass(frozen=True)
class Timing:
    """`first` is the first call, with all that it loads, and `seconds` the median of the repeats.

    `peak` is the most memory of the process and its children, and `before` what it held with its
    inputs loaded. Both are resident sizes in MiB; the peak is sampled a hundred times a second.
    """

    answer: Any
    first: float
    seconds: float
    before: float
    peak: float


def measure(
    work: Callable[..., Any], args: tuple[Any, ...], repeats: int, env: Mapping[str, str] = {}
) -> Timing:
    """Time `work(*args)` in a new process. With no repeats, `seconds` is the first call's."""
    with TemporaryDirectory() as folder:
        task, log = Path(folder, "task"), Path(folder, "log")
        task.write_bytes(cloudpickle.dumps((work, args, repeats)))
        command = [sys.executable, "-c", f"import {__name__} as t; t.serve({str(task)!r})"]
        with log.open("wb") as output:
            child = psutil.Popen(
                command, stdout=output, stderr=subprocess.STDOUT, env=os.environ | dict(env)
            )
        try:
            peak = _watch(child)
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*child.children(recursive=True), child]:
                    process.kill()
        if child.returncode:
            raise RuntimeError(f"The timed work failed:\n{log.read_text(errors='replace')[-3000:]}")
        answer, times, before = pickle.loads(task.read_bytes())
    return Timing(answer, times[0], median(times[1:] or times), before, max(peak, before))


def _watch(child: psutil.Popen) -> float:
    peak, family, looks = 0, [child], 0
    while child.poll() is None:
        with suppress(psutil.Error):
            if not (looks := looks + 1) % 50:
                family = [child, *child.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.01)
    return peak / 2**20


def serve(name: str) -> None:
    """The new process's side of `measure`."""
    task = Path(name)
    with task.open("rb") as file:
        work, args, repeats = pickle.load(file)
    before, spent = psutil.Process().memory_info().rss / 2**20, 0.0
    times: list[float] = []
    while len(times) <= repeats and spent < _PATIENCE:
        answer, start = None, time.perf_counter()  # the last answer must not add to the peak
        answer = work(*args)
        elapsed = time.perf_counter() - start
        spent += elapsed * bool(times)
        times.append(answer.seconds if isinstance(answer, Part) else elapsed)
    answer = answer.answer if isinstance(answer, Part) else answer
    task.write_bytes(cloudpickle.dumps((answer, times, before)))
