import os
import time

import numpy as np
import pytest

import ssl_lib
from ssl_book.tables import read_table
from ssl_book.timing import Part, measure


def test_work_runs_in_a_new_process_whose_memory_is_seen():
    def work(mib):
        held = np.ones(mib * 2**20, np.uint8)
        time.sleep(0.5)
        return os.getpid(), held.size

    timing = measure(work, (300,), 1)
    assert timing.answer[0] != os.getpid()
    assert timing.peak - timing.before == pytest.approx(300, abs=40)


def test_the_first_call_is_kept_apart_from_the_median_of_the_repeats():
    timing = measure(lambda told: Part("done", told.pop(0)), ([9, 1, 5, 2],), 3)
    assert (timing.answer, timing.first, timing.seconds) == ("done", 9, 2)


def test_failed_work_has_no_time():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        measure(divmod, (1, 0), 1)


def test_the_benchmark_stays_on_this_computer(settings):
    with pytest.raises(ValueError, match="times this computer"):
        settings("benchmark", scheduler="tcp://127.0.0.1:1")


def test_the_record_has_every_public_name_and_both_notebooks(root):
    timed = set(read_table(root / "book/results/benchmark.csv")[0]["work"])
    names = {name for name in ssl_lib.__all__ if not name.endswith("Error")}
    assert names | {"label notebook", "cluster notebook"} <= timed
