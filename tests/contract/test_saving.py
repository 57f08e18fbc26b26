"""Model files: round trips, released files, damage and failures to write."""

import json
import os
import pickle
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
from matrix import (
    ALL,
    answers,
    blobs,
    copy_of,
    every,
    is_online,
    limited,
    noise,
    representatives,
    shifted,
    state,
)

import artmap_rs

FIXTURES = Path(__file__).parents[1] / "fixtures"
RELEASED = sorted(FIXTURES.glob("format-*/*.artmap"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.artmap"


def split(data):
    size = struct.unpack("<Q", data[:8])[0]
    header = json.loads(data[8 : 8 + size])["__metadata__"]["artmap_rs"]
    tensors = safetensors.numpy.load(data)
    del tensors["checksum"]
    return json.loads(header), tensors


def join(header, tensors):
    """A file with a valid checksum, as `docs/saving.md` defines it."""
    text = json.dumps(header)
    checksum = zlib.crc32(text.encode())
    for name, array in sorted(tensors.items()):
        checksum = zlib.crc32(
            name.encode() + np.array(array.shape, "<u8").tobytes() + array.tobytes(), checksum
        )
    return safetensors.numpy.save(
        tensors | {"checksum": np.array(checksum, np.uint32)}, {"artmap_rs": text}
    )


@every
def test_a_round_trip_keeps_everything(make, path):
    X, y = blobs()
    frame = pd.DataFrame(X, columns=["a", "ü", "c\n"])
    model = limited(make, 50, bounds=(0, [100, 200, 300]), n_jobs=2, random_state=5).fit(frame, y)
    model.save(path)
    assert path.read_bytes() in pickle.dumps(model)
    for copy in (artmap_rs.load(str(path)), copy_of(model)):
        assert type(copy) is type(model)
        assert copy.get_params() == model.get_params()
        assert state(copy) == state(model)
        assert answers(copy, frame) == answers(model, frame)
        assert copy.describe(None) == model.describe(None)
        np.testing.assert_array_equal(getattr(copy, "labels_", 0), getattr(model, "labels_", 0))


def test_voters_and_generators_are_parameters_that_can_be_saved(path):
    voters = [
        artmap_rs.PolytopeARTMAP(max_simplex_dim=3),
        artmap_rs.BoostedARTMAP(desired_error=0.1),
    ]
    model = artmap_rs.VotingARTMAP(
        estimators=voters, n_voters=3, random_state=np.random.RandomState(1)
    )
    model.fit(*blobs()).save(path)
    loaded = artmap_rs.load(path)
    assert repr(loaded.estimators) == repr(voters)
    assert answers(loaded.fit(*blobs(seed=1)), blobs()[0]) == answers(
        model.fit(*blobs(seed=1)), blobs()[0]
    )


@every
@pytest.mark.parametrize("kind", ["MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"])
def test_any_generator_is_saved_with_its_state(make, kind, path):
    model = make(random_state=np.random.RandomState(getattr(np.random, kind)(0))).fit(*blobs(30))
    model.save(path)
    assert artmap_rs.load(path).random_state.normal() == model.random_state.normal()


@pytest.mark.parametrize("kind", ["MT19937", "PCG64", "Philox", "SFC64"])
def test_a_generator_of_format_1_is_read(kind, path):
    header, tensors = split(RELEASED[0].read_bytes())
    generator = np.random.RandomState(getattr(np.random, kind)(0))
    if kind == "MT19937":
        name, key, *rest = generator.get_state()
        saved = [name, key.tolist(), *rest]
    else:
        saved = repr(generator.get_state(legacy=False))
    header["notes"]["params"]["random_state"] = {"random_state": saved}
    path.write_bytes(join(header, tensors))
    assert artmap_rs.load(path).random_state.normal() == generator.normal()


def test_the_released_files_are_all_there():
    for record in FIXTURES.glob("format-*/expected.json"):
        names = {file.stem for file in record.parent.glob("*.artmap")}
        assert names == json.loads(record.read_text())["models"].keys() <= ALL.keys()
    assert RELEASED


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_released_files_open_whole(file, path):
    record = json.loads((file.parent / "expected.json").read_text())
    expected, model = record["models"][file.stem], artmap_rs.load(file)
    queries = pd.DataFrame(record["queries"])
    model.save(path)
    assert split(path.read_bytes())[0]["format"] == 3
    assert answers(artmap_rs.load(path), queries) == answers(model, queries)
    assert (model.n_categories_, model.n_samples_seen_) == tuple(expected["sizes"])
    assert model.predict(queries).tolist() == pytest.approx(expected["predict"])
    assert model.score_samples(queries).tolist() == pytest.approx(expected["score_samples"])
    if is_online(model):
        model.partial_fit(queries, expected["predict"])
        assert model.score_samples(shifted(queries)).tolist() == pytest.approx(
            expected["after_learning"]
        )


@representatives
def test_damaged_files_are_refused(make, path):
    make().fit(*blobs(30)).save(path)
    data, random = path.read_bytes(), np.random.default_rng(0)
    for trial in range(240):
        at = int(random.integers(len(data) if trial % 2 else min(len(data), 1500)))
        flipped = data[:at] + bytes([data[at] ^ 1 << int(random.integers(8))]) + data[at + 1 :]
        huge = data[:at] + b"\xff" * 7 + b"\x7f" + data[at + 8 :]
        path.write_bytes(
            [data[:at], flipped, huge, data[:at] + data[at + 1 :], data + b"\0"][trial % 5]
        )
        with pytest.raises(ValueError, match="not a usable artmap_rs model file"):
            artmap_rs.load(path)


def spoil_tensor(tensors, random):
    name = random.choice(sorted(tensors))
    array = tensors.pop(name)
    if (action := random.integers(6)) < 3 and array.size:
        values = (
            [0, 1, 2, 99, 2**40, 2**64 - 1]
            if array.dtype.kind == "u"
            else [0, -1, 2, 1e-300, 1e300, np.nan]
        )
        tensors[name] = array.copy()
        tensors[name].flat[random.integers(array.size)] = values[random.integers(6)]
    elif action == 3 and array.ndim:
        tensors[name] = array[1:]
    elif action == 4:
        tensors[name] = (
            np.zeros((2**40, 0), array.dtype) if random.integers(2) else np.zeros_like(array)
        )


def spoil_header(entry, random):
    key = random.choice(sorted(entry))
    if isinstance(entry[key], dict) and entry[key] and random.integers(8):
        spoil_header(entry[key], random)
    else:
        entry[key] = [None, 0, 1, 2**40, "FuzzyART", [], {}][random.integers(7)]


@every
def test_inconsistent_files_with_a_right_checksum_never_panic(make, path):
    (X, y), random, refusals = blobs(30, 2), np.random.default_rng(0), 0
    model = make().set_params(**({"n_voters": 2} if hasattr(make(), "n_voters") else {}))
    (model.partial_fit if is_online(model) else model.fit)(X, y).save(path)
    data = path.read_bytes()
    path.write_bytes(join(*split(data)))
    assert state(artmap_rs.load(path)) == state(model)
    for trial in range(300):
        header, tensors = split(data)
        spoil_tensor(tensors, random) if trial % 3 else spoil_header(header, random)
        path.write_bytes(join(header, tensors))
        try:
            loaded = artmap_rs.load(path)
            answers(loaded, X)
            if is_online(loaded):
                loaded.partial_fit(3 * X, y).explain(X)
        except ValueError:
            refusals += 1
    assert refusals > 100


def test_files_of_another_kind_or_version(path):
    artmap_rs.FuzzyARTMAP().fit(*blobs()).save(path)
    header, tensors = split(path.read_bytes())
    for data, message in [
        (join(header | {"format": 4}, tensors), "format version 4.* upgrade"),
        (safetensors.numpy.save(tensors), "another kind"),
        (pickle.dumps(artmap_rs.FuzzyARTMAP()), "another kind"),
        (b"", "truncated"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=message):
            artmap_rs.load(path)


def test_an_ensemble_keeps_its_bounds_once(path):
    X, y = noise(4, 150_000)
    bounds = (X.min(axis=0) - 1 / 3, X.max(axis=0) + 1 / 3)
    model = artmap_rs.VotingARTMAP(bounds=bounds, n_voters=20, pooling="mean").fit(X, y)
    model.save(path)
    with path.open("rb") as file:
        assert struct.unpack("<Q", file.read(8))[0] < 25 * 2 * 150_000
    assert state(artmap_rs.load(path)) == state(model)


def test_a_box_of_format_2_whose_corners_have_crossed_is_a_point_again(path):
    header, tensors = split((FIXTURES / "format-2" / "FuzzyARTMAP.artmap").read_bytes())
    weights = tensors["network.weights"] = tensors["network.weights"].copy()
    dim = weights.shape[1] // 2
    weights[0, dim:] = 1.03 - weights[0, :dim]
    path.write_bytes(join(header, tensors))
    artmap_rs.load(path).save(path)
    mended = split(path.read_bytes())[1]["network.weights"]
    np.testing.assert_array_equal(mended[0], np.r_[weights[0, :dim], 1 - weights[0, :dim]])
    np.testing.assert_array_equal(mended[1:], weights[1:])


def test_a_batch_method_of_format_2_is_saved_again_without_its_sample(path):
    file = FIXTURES / "format-2" / "RuleARTMAP.artmap"
    artmap_rs.load(file).save(path)
    assert [len(split(it.read_bytes())[1]["sample.rows"]) for it in (file, path)] == [24, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_pipe_is_not_replaced(path):
    os.mkfifo(path)
    with pytest.raises(ValueError, match="not an ordinary file"):
        artmap_rs.FuzzyARTMAP().fit(*blobs()).save(path)
    assert path.is_fifo()


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        artmap_rs.FuzzyARTMAP().fit(*blobs()).save(tmp_path / "absent" / "model")


#: A limit on file size stands for a full disk. Left unhandled, its signal kills the process.
SAVE_ON_A_FULL_DISK = """
import resource, signal, sys, artmap_rs
model = artmap_rs.load(sys.argv[1])
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[3]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
model.save(sys.argv[2])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
@representatives
@pytest.mark.parametrize("crashes", [False, True], ids=["full disk", "crash"])
def test_a_failed_save_leaves_the_old_file_whole(make, crashes, path, tmp_path):
    make().fit(*blobs()).save(path)
    make().fit(*noise(50, 2)).save(tmp_path / "new")
    old = path.read_bytes()
    command = [
        sys.executable,
        "-B",
        "-c",
        SAVE_ON_A_FULL_DISK,
        tmp_path / "new",
        path,
        "SIG_DFL" if crashes else "SIG_IGN",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode < 0 if crashes else "OSError" in result.stderr
    assert path.read_bytes() == old
    assert crashes or len(list(tmp_path.iterdir())) == 2
