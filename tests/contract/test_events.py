"""Ctrl-C, threads and forks."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from joblib import Parallel, delayed
from matrix import blobs, every, noise, online, state

posix = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX signals and fork")


@pytest.fixture(scope="module")
def endless():
    """Far more work than any of these tests waits for."""
    return noise(1_000_000, 16)


@contextmanager
def interrupted(on_signal=lambda: None):
    """Raises at the third signal. A call that ignored signals would handle just one, at its end."""
    handled = []

    def handler(*_):
        handled.append(on_signal())
        if len(handled) == 3:
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_REAL, 0.1)

    previous = signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield handled
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@posix
@every
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_in_fit_and_predict(make, n_jobs, endless):
    X, y = endless
    model = make(n_jobs=n_jobs).fit(X[:2000], y[:2000])
    before = state(model)
    with interrupted():
        model.fit(X, y)
    assert state(model) == before
    with interrupted():
        model.score_samples(X)


@posix
@online
def test_ctrl_c_in_partial_fit_keeps_the_first_rows(make, endless, tmp_path):
    X, y = endless
    model, witness = (make(bounds=(0, 1)).partial_fit(X[:300], y[:300]) for _ in range(2))

    def checkpoint():
        model.save(tmp_path / "model")

    while model.n_samples_seen_ == 300:
        with interrupted(checkpoint):
            model.partial_fit(X[300:], y[300:])
    assert model.n_samples_seen_ < len(X)
    witness.partial_fit(X[300 : model.n_samples_seen_], y[300 : model.n_samples_seen_])
    np.testing.assert_array_equal(model.apply(X[-200:]), witness.apply(X[-200:]))


@posix
@every
def test_other_threads_run_during_a_long_call(make, endless):
    beats, is_over = [], threading.Event()

    def beat():
        while not is_over.wait(0.001):
            beats.append(None)

    with ThreadPoolExecutor() as pool:
        pool.submit(beat)
        try:
            with interrupted(lambda: len(beats)) as counts:
                make(shuffle=False).fit(*endless)
        finally:
            is_over.set()
    # With the GIL held, the thread could beat only about once for each signal.
    assert counts[2] - counts[1] > 5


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
@every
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
