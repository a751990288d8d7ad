"""`classify` and `behaviour` on real birds, beside Ardakani's Table 4.1."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row, analyse

_TRACKS = SHARED / "data/tracks"
_THESIS = {"radius_m": 1500, "slow_ms": 2, "min_points": 10, "min_animals": 1, "split_wide": False}
_TABLE = {
    "LSTM-SP": ({"method": "lstm_coordinates", "tokens": "movement"}, "57.11% ± 3.88"),
    "LSTM-EMBD-SP-1": ({"method": "lstm", "tokens": "movement"}, "69.85% ± 3.01"),
    "LSTM-EMBD-SP-2": ({"method": "lstm", "tokens": "movement", "embedding": "cbow"}, "68.31% ± 2.67"),
    "LSTM-EMBD-SPT": ({"method": "lstm", "tokens": "dwell"}, "73.10% ± 2.22"),
    "SVM-ENTLCSS": ({"method": "entropy_lcss"}, "63.03% ± 2.44"),
}


def run(data: Data) -> Iterator[Row]:
    out = data.folder / "classified"

    def shearwaters(**values: object) -> tuple[dict[str, Any], float]:
        return analyse("classify", out, **{"tracks": data.tracks, "labels": data.labels, "label": "sex"} | values)

    summary, seconds = shearwaters()
    yield Row("`wingtrace run classify` on 631 trips, with 15 folds", f"{seconds:.0f} s", "", "2 minutes")
    yield Row(
        "Its accuracy",
        f"{_accuracy(summary)}, MCC {summary['mcc']:.2f}",
        f"Commonest class: {summary['majority_accuracy']:.1%}",
        "73.1%",
    )
    yield Row("The same over 20 other splits", _accuracy(shearwaters(seed=5000, repeats=20)[0]))
    labels = pl.read_csv(data.labels)
    labels.with_columns(labels["sex"].shuffle(0)).write_csv(shuffled := data.folder / "shuffled.csv")
    yield Row("The same with shuffled labels", _accuracy(shearwaters(labels=shuffled)[0]))
    for name, (options, theirs) in _TABLE.items():
        adapted = _accuracy(shearwaters(**options)[0])
        yield Row(
            name,
            f"{_accuracy(shearwaters(**options, **_THESIS)[0])}; with the default places {adapted}",
            f"The thesis: {theirs}",
        )
    for method in ("naive_bayes", "logistic", "svm", "boosting", "adaboost"):
        yield Row(f"`method={method}`", _accuracy(shearwaters(method=method)[0]))

    summary = analyse("classify", out, tracks=_TRACKS / "adelie_penguin/copa_adpe_ncei.csv")[0]
    interval = f"{summary['accuracy_low']:.0%} to {summary['accuracy_high']:.0%}"
    yield Row(
        "The sex of 79 Adélie penguins",
        f"{summary['accuracy']:.1%} ({interval})",
        f"Commonest class: {summary['majority_accuracy']:.1%}",
    )
    summary = analyse("behaviour", out, tracks=_TRACKS / "cape_gannet_behaviour/track_CAGA_005.csv", label="b")[0]
    ours, theirs = (f"{one['accuracy']:.1%}, MCC {one['mcc']:.2f}" for one in (summary, summary["speed_threshold"]))
    dives = pl.read_csv(out / "classes.csv")["recall"][0]
    yield Row(
        "A Cape gannet's behaviour in held-out stretches",
        f"{ours}; {dives:.0%} of the diving",
        f"Speed thresholds: {theirs}",
    )


def _accuracy(summary: dict[str, Any]) -> str:
    return f"{summary['accuracy']:.1%} ± {100 * summary['fold_sd']:.1f}"
