import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from ssl_book.trials import one_thread
from ssl_lib import fit_topics, load_sample, tokenize
from ssl_lib._utils import progress, threads
from ssl_lib.text import lda


@pytest.fixture(autouse=True)
def keyboard():
    """A process that a shell starts in the background ignores Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_leaves_the_remaining_pieces_undone(count):
    begun = []

    def piece(number):
        begun.append(number)
        if number == 20:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.005)

    with threadpool_limits(count), pytest.raises(KeyboardInterrupt):
        threads.in_threads(piece, range(2000), "Pieces")
    assert len(begun) < 2000


def test_ctrl_c_stops_the_sampler(monkeypatch):
    bar = progress.progress(None, "Topics", 10**4)
    bar.update = lambda _: os.kill(os.getpid(), signal.SIGINT)
    monkeypatch.setattr(lda, "progress", lambda *_: bar)
    with pytest.raises(KeyboardInterrupt):
        fit_topics(tokenize(load_sample().texts), 5, iterations=10**4)


def test_only_long_work_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 1e6)
    assert threads.in_threads(abs, [-3, 1, -2], "Pieces") == [3, 1, 2]
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "PATIENCE", 0)
    threads.in_threads(abs, [-3, 1, -2], "Pieces")
    printed = capsys.readouterr()
    assert not printed.out
    assert "Pieces" in printed.err


def test_a_bar_starts_no_process(root):
    program = (
        "import multiprocessing, psutil; from ssl_lib._utils.progress import progress;"
        "multiprocessing.set_start_method('forkserver');"  # the default from Python 3.14
        "list(progress([1], 'Pieces')); print(psutil.Process().children())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True) == "[]\n"


def blas_threads():
    return {library["num_threads"] for library in threads._blas().info()}


def test_blas_gets_its_threads_back_also_after_an_error():
    if not blas_threads():
        pytest.skip("threadpoolctl sees no BLAS on this computer")

    def nested(number):
        return threads.in_threads(lambda x: (x * number, blas_threads()), [1, 2], "Inner")

    with threadpool_limits(2):
        with threads.own_threads():
            assert threads.in_threads(nested, [3, 4, 5], "Outer")[2] == [(5, {1}), (10, {1})]
        with pytest.raises(ZeroDivisionError), threads.own_threads():
            threads.in_threads(lambda x: 1 / x, [1, 0], "Pieces")
        assert blas_threads() == {2}
        assert threads.in_threads(abs, [-1, 2], "Pieces") == [1, 2]


def test_a_solvers_single_threaded_blas_does_not_take_our_threads(root):
    program = (
        "import scs, threadpoolctl; from ssl_lib._utils.threads import allowed_threads;"
        "threadpoolctl.threadpool_limits(2); print(allowed_threads())"
    )
    if not blas_threads():
        pytest.skip("threadpoolctl sees no BLAS on this computer")
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True) == "2\n"


@pytest.fixture
def apple_silicon(monkeypatch):
    """Eight cores, no limit set, and no BLAS that threadpoolctl can see."""
    monkeypatch.setattr(threads, "_blas", lambda: ThreadpoolController().select(user_api=[]))
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    for name in threads._LIMITS:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, 8),
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "3,2"}, 3),
        ({"OMP_NUM_THREADS": "4", "VECLIB_MAXIMUM_THREADS": "2"}, 2),
        ({"OMP_NUM_THREADS": "64"}, 8),
        ({"OMP_NUM_THREADS": "0", "MKL_NUM_THREADS": "", "OPENBLAS_NUM_THREADS": "all"}, 8),
    ],
)
def test_with_no_blas_in_sight_the_limits_still_rule(apple_silicon, monkeypatch, limits, expected):
    for name, value in limits.items():
        monkeypatch.setenv(name, value)
    assert threads.allowed_threads() == expected


def test_with_no_blas_in_sight_pieces_run_together_and_start_no_more_threads(apple_silicon):
    meeting = threading.Barrier(8)

    def piece(_):
        meeting.wait(timeout=60)
        return threads.allowed_threads()

    assert threads.in_threads(piece, range(8), "Pieces") == [1] * 8


def test_with_no_blas_in_sight_a_trial_still_has_one_thread(apple_silicon):
    with one_thread():
        used = threads.in_threads(lambda _: threading.get_ident(), range(8), "Pieces")
    assert set(used) == {threading.get_ident()}
    assert threads.allowed_threads() == 8
