"""Ctrl-C, threads and forks."""

import copy
import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from joblib import Parallel, delayed
from matrix import (
    blobs,
    every,
    is_online,
    noise,
    online,
    online_representatives,
    representatives,
    run_alone,
    state,
    trains_by_epochs,
)

posix = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals and fork")


#: Seconds of processor time. A call that takes longer has had dozens of chances to see signals.
LONG_CALL = 5


@pytest.fixture(scope="module")
def endless():
    """Work for as long as these tests wait, on most machines."""
    return noise(400_000, 16)


def interrupt(call, X, y, is_counted=lambda: True):
    """Raises at the third counted signal. A call that ignored signals would see one, at its end.

    The rows are doubled until a call lasts long enough, so any machine will do.
    """
    counted = []

    def handler(*_):
        counted.extend([None] * is_counted())
        if len(counted) == 3:
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_PROF, 0.03)

    previous = signal.signal(signal.SIGPROF, handler)
    try:
        while True:
            counted.clear()
            start = time.process_time()
            signal.setitimer(signal.ITIMER_PROF, 0.03)
            call(X, y)
            signal.setitimer(signal.ITIMER_PROF, 0)
            assert time.process_time() - start < LONG_CALL
            X, y = np.r_[X, X], np.r_[y, y]
    except KeyboardInterrupt:
        return X, y
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


@posix
@every
def test_ctrl_c_in_fitting_and_answering(make, endless):
    check_ctrl_c(make, 1, endless)


@posix
@representatives
def test_ctrl_c_reaches_other_threads(make, endless):
    check_ctrl_c(make, 2, endless)


def check_ctrl_c(make, n_jobs, endless):
    X, y = endless
    model, copies = make(n_jobs=n_jobs).fit(X[:2000], y[:2000]), []

    def fit_a_copy(X, y):
        copies.append(copy.copy(model))
        copies[-1].fit(X, y)

    interrupt(fit_a_copy, X, y)
    assert state(copies[-1]) == state(model)
    interrupt(lambda X, _: model.score_samples(X), X, y)


@posix
@online_representatives
def test_ctrl_c_in_partial_fit_keeps_the_first_rows(make, endless, tmp_path):
    start = [part[:300] for part in endless]
    expected, copies = make(bounds=(0, 1)).partial_fit(*start), []

    def learn_on_a_copy(X, y):
        copies.append(copy.copy(expected))
        copies[-1].partial_fit(X, y)

    def save_a_checkpoint():
        if has_learned := bool(copies) and copies[-1].n_samples_seen_ > 300:
            copies[-1].save(tmp_path / "model")
        return has_learned

    X, y = interrupt(learn_on_a_copy, *endless, save_a_checkpoint)
    model, n_rows = copies[-1], copies[-1].n_samples_seen_ - 300
    expected.partial_fit(X[:n_rows], y[:n_rows])
    np.testing.assert_array_equal(model.apply(X[-200:]), expected.apply(X[-200:]))


@pytest.fixture
def switch_interval():
    before = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(before)


@posix
@representatives
def test_other_threads_run_during_a_long_call(make, endless, switch_interval):
    has_beaten, is_over = threading.Event(), threading.Event()

    def beat():
        while not is_over.wait(0.001):
            has_beaten.set()

    def has_beaten_since():
        answer = has_beaten.is_set()
        has_beaten.clear()
        return answer

    # The other thread now runs only while a call gives up the GIL of its own accord.
    switch_interval(1000)
    with ThreadPoolExecutor() as pool:
        pool.submit(beat)
        try:
            interrupt(make(shuffle=False).fit, *endless, has_beaten_since)
        finally:
            is_over.set()


@online_representatives
def test_single_rows_beside_threads_that_only_read(make):
    program = """
import faulthandler, sys, threading
from concurrent.futures import ThreadPoolExecutor
faulthandler.dump_traceback_later(300, exit=True)
sys.setswitchinterval(1e-4)
X = np.random.default_rng(0).random((40, 10))
y = (X[:, 0] > 0.5).astype(int)
model, is_over = make().fit(X, y), threading.Event()

def read():
    while not is_over.is_set():
        model.predict_one(X[0])

with ThreadPoolExecutor(3) as pool:
    readers = [pool.submit(read) for _ in range(3)]
    try:
        for _ in range(150):
            model.partial_fit(X, y)
            for row in range(10):
                model.learn_one(X[row], y[row])
    finally:
        is_over.set()
    for reader in readers:
        reader.result()
assert model.n_samples_seen_ == 40 + 150 * 50
"""
    run_alone(program, make)


@online
def test_threads_share_a_model(make):
    (X, y), model = blobs(120), make()

    def work(thread):
        for row, (x, label) in enumerate(zip(X * (1 + thread), y + 3 * thread, strict=True)):
            if row % 4:
                model.learn_one(x, label)
            else:
                model.partial_fit([x, x], [label, label])
            model.predict_one(x)
            if row % 20 == 0:
                model.explain(X[:5])
                model.predict(X)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4), timeout=120))
    assert model.n_samples_seen_ == 4 * 150
    assert len(getattr(model, "classes_", range(12))) == 12


@posix
@representatives
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_forks_and_workers_after_a_threaded_call(make):
    X, y = noise(5000, 3)
    model = make(n_jobs=2).fit(X[:500], y[:500])
    expected = model.predict(X)

    def child():
        np.testing.assert_array_equal(model.predict(X), expected)
        np.testing.assert_array_equal(model.fit(X[:500], y[:500]).predict(X), expected)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(120)
    assert process.exitcode == 0
    parts = Parallel(n_jobs=2)(delayed(model.predict)(part) for part in np.split(X, 2))
    np.testing.assert_array_equal(np.concatenate(parts), expected)


@every
def test_the_progress_bar(make, capsys):
    X, y = blobs()
    make().fit(X, y)
    assert capsys.readouterr().err == ""
    make(verbose=True).fit(X, y)
    last = capsys.readouterr().err.split("\r")[-1]
    has_known_length = is_online(make()) and not trains_by_epochs(make())
    assert last.startswith(f"{type(make()).__name__}: " + ("100%" if has_known_length else ""))
