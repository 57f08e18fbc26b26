"""Times the ensemble beside a random forest, on the first split of each table."""

from statistics import geometric_mean

import data
import numpy as np
from report import duration, machine, race, table
from sklearn.base import clone
from tables import PEERS, held_out_masks, read_tables
from threadpoolctl import threadpool_limits

import artmap_rs

TEST_ROWS = 4000
CALLS = ("`fit`", "`predict`, a row", "`predict_proba`, a row", "`predict_one`")


def compare(name, frame):
    """Our time and the forest's for each of `CALLS`. Only the forest's encoding is not timed."""
    is_test = held_out_masks(name, len(frame))[0]
    X, y = frame.drop(columns="label")[~is_test], frame["label"].to_numpy()[~is_test]
    test = frame.drop(columns="label").iloc[np.resize(is_test.nonzero()[0], TEST_ROWS)]
    ours, (encoder, forest) = artmap_rs.VotingARTMAP(), clone(PEERS["Random forest"])
    coded, coded_test = encoder.fit_transform(X), encoder.transform(test)
    rows = test[:20].to_dict("records")
    return (
        race(lambda: ours.fit(X, y), lambda: forest.fit(coded, y)),
        np.divide(race(lambda: ours.predict(test), lambda: forest.predict(coded_test)), TEST_ROWS),
        np.divide(
            race(lambda: ours.predict_proba(test), lambda: forest.predict_proba(coded_test)),
            TEST_ROWS,
        ),
        np.divide(
            race(
                lambda: [ours.predict_one(row) for row in rows],
                lambda: [forest.predict(row[np.newaxis]) for row in coded_test[: len(rows)]],
            ),
            len(rows),
        ),
    )


def main(frames):
    results, rows = np.array([compare(*item) for item in frames.items()]), []
    for call, (ours, theirs) in zip(CALLS, results.transpose(1, 2, 0), strict=True):
        ratios = ours / theirs
        ends = (f"{ratios[i]:.2g}, {list(frames)[i]}" for i in (ratios.argmin(), ratios.argmax()))
        means = (duration(geometric_mean(times)) for times in (ours, theirs))
        rows.append([call, *means, f"**{geometric_mean(ratios):#.2g}**", *ends])
    header = ["Call", "`VotingARTMAP`", "Forest", "Ratio", "Lowest", "Highest"]
    table(f"Geometric means over {len(frames)} tables", header, rows)


if __name__ == "__main__":
    if folder := data.parser(__doc__).parse_args().data:
        machine()
        threadpool_limits(1)
        main(read_tables(folder))
    else:
        print("The tables are not bundled; give --data DIR to run on them.")
