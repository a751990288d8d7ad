"""What the page of a classifier says and shows."""

from dataclasses import replace

import numpy as np
import polars as pl

from wingtrace.analysis import scoring_figures as figures
from wingtrace.analysis.contract import Result
from wingtrace.analysis.explorer import explorer, passing, routes_of
from wingtrace.analysis.figures import count
from wingtrace.arrays import Floats
from wingtrace.errors import listed
from wingtrace.mining import folds
from wingtrace.mining.classifiers import Lesson
from wingtrace.mining.telling import PERCENTS, telling_places
from wingtrace.mining.validation import Validation
from wingtrace.process.shapes import Shapes


def answers(individuals: pl.Series, chances: Floats, names: list[str]) -> pl.DataFrame:
    best = {"predicted": pl.Series(names).gather(chances.argmax(axis=1)), "probability": chances.max(axis=1)}
    return pl.DataFrame(
        {"individual": individuals} | best | {f"p_{name}": chances[:, n] for n, name in enumerate(names)}
    )


def scored(validation: Validation, lesson: Lesson, names: list[str], label: str) -> Result:
    truth, guesses, owner = lesson.classes, validation.chances.argmax(axis=2), lesson.units.owner
    matrices = np.array([folds.confusion(truth, guess, len(names)) for guess in guesses])
    scores = folds.scores(matrices.mean(axis=0)) | {
        "mcc": float(np.mean([folds.scores(one)["mcc"] for one in matrices]))
    }
    low, high = folds.interval((guesses == truth).mean(axis=0), owner)
    majority = float(np.bincount(truth).max() / len(truth))
    by_fold = [
        (guess == truth)[fold == n].mean()
        for guess, fold in zip(guesses, validation.fold, strict=True)
        for n in np.unique(fold)
    ]
    actual = pl.Series(names).gather(truth)
    held_out = pl.concat(
        answers(lesson.units.names, chances, names).select(
            "individual",
            pl.lit(n + 1).alias("repeat"),
            pl.Series("fold", fold + 1),
            actual.alias("actual"),
            pl.exclude("individual"),
        )
        for n, (chances, fold) in enumerate(zip(validation.chances, validation.fold, strict=True))
    )
    sizes = pl.DataFrame({"class": names, "tracks": np.bincount(truth), "animals": folds.animals_in(truth, owner)})
    confusion = folds.confusion_table(matrices.mean(axis=0), names, "tracks")
    tables = {
        "classes": sizes.hstack(folds.by_class(matrices.mean(axis=0))),
        "confusion": confusion,
        "held_out": held_out,
    }
    curve = folds.reliability(np.tile(truth, len(guesses)), np.concatenate(validation.chances))
    drawn = [
        figures.confusion(confusion, "tracks"),
        figures.reliability(curve, names[1] if len(names) == 2 else "a class"),
    ]
    if (validation.selected >= 0).all():
        tables["selection"] = pl.DataFrame(
            {"percent": PERCENTS, "accuracy": (validation.selected == truth[:, None]).mean(axis=0)}
        )
        drawn.append(figures.selection(tables["selection"], majority))
    verdict = f"The routes {'' if low > majority else 'do not clearly '}tell {label}" + f" ({listed(names)})" * (
        len(names) > 2
    )
    return Result(
        headline=f"{verdict}: {scores['accuracy']:.1%} of held-out tracks are right (95% interval {low:.0%} to "
        f"{high:.0%}), "
        f"against {majority:.1%} for always naming the commonest {label}.",
        summary=scores
        | {"accuracy_low": low, "accuracy_high": high, "majority_accuracy": majority, "beats_majority": low > majority}
        | {"fold_sd": float(np.std(by_fold, ddof=1)), "folds": int(validation.fold.max()) + 1},
        tables=tables,
        figures=drawn,
    )


def with_places(result: Result, lesson: Lesson, names: list[str], label: str) -> Result:
    places, clear = telling_places(lesson, names), pl.col("q_value") < 0.05
    percent = {name: (100 * pl.col(name)).round().cast(int) for name in ("share_of_class", "share_of_others")}
    marks = places.join(passing(lesson.visits), "key_point", "left", maintain_order="left").with_columns(
        name=pl.col("key_point").cast(pl.String),
        size="information_bits",
        colour=pl.when(clear).then("favours"),
        note=pl.format(
            "visited by {}% of {} and {}% of the others",
            percent["share_of_class"],
            "favours",
            percent["share_of_others"],
        ),
    )
    through = marks["routes"].list.len().fill_null(0)
    telling, routes = marks.filter(clear), routes_of(lesson.units, pl.Series(names).gather(lesson.classes))
    return replace(
        result,
        headline=f"{result.headline} {_where(telling, label)}",
        summary=result.summary | {"key_points": len(places), "telling_places": len(telling)},
        tables=result.tables | {"places": places.with_columns(tracks_through=through)},
        datasets={"telling places": Shapes.of_points(telling["favours"], telling)} if len(telling) else {},
        files=explorer(
            "key point", marks, routes, "Larger: more telling. Coloured by the class that favours it, if beyond chance"
        ),
    )


def _where(telling: pl.DataFrame, label: str) -> str:
    if telling.is_empty():
        return f"No one place is favoured by one {label} beyond chance."
    top = telling.row(0, named=True)
    where = f"{abs(top['lat']):.2f}°{'NS'[top['lat'] < 0]} {abs(top['lon']):.2f}°{'EW'[top['lon'] < 0]}"
    return (
        f"Visits differ at {count(len(telling), 'place')}, most at {where}: by {top['share_of_class']:.0%} of those "
        f"whose {label} is {top['favours']}, and {top['share_of_others']:.0%} of the others."
    )
