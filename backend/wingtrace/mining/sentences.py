"""A track as the places that it visits in turn, as words (Ardakani 4.4.2), and as a vector of them (3.3.3)."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from wingtrace.arrays import Floats, Ints
from wingtrace.errors import InputError
from wingtrace.mining.options import VectorOptions, WordOptions
from wingtrace.mining.places import NOWHERE, Places
from wingtrace.saved_model import Arrays, under, within
from wingtrace.trajectory.paths import times
from wingtrace.trajectory.units import Units

_MODES, _DIRECTIONS, _DWELLS = ["drift", "flight"], ["north", "east", "south", "west", "none"], ["short", "long"]
_FORMS = 20
_BASE = 5001
"""More than the words of any dictionary."""


def find_visits(units: Units, places: Places) -> pl.DataFrame:
    """Runs of fixes at one place. A gap ends a run. `unit`, `place` and `form` are the numbers behind the rest."""
    place = places.of(units.xyz)
    first = np.flatnonzero(units.breaks | (np.diff(place, prepend=NOWHERE) != 0))
    heading = np.radians(np.nan_to_num(units.numbers("heading_deg")).astype(np.float32))
    step = np.nan_to_num(units.speed) * units.step_s
    flying = units.speed >= places.scales.flight_ms

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values, first)

    seconds = total(units.weights)
    flight = total(units.weights * flying) > seconds / 2
    step *= flying == np.repeat(flight, np.diff(first, append=len(place)))
    east, north = total(step * np.sin(heading)), total(step * np.cos(heading))
    direction = np.round(np.arctan2(east, north) / (np.pi / 2)).astype(int) % 4
    direction[np.hypot(east, north) <= total(step) / 2] = 4
    long = seconds >= places.scales.linger_s / 2
    visits = pl.DataFrame(
        {
            "individual": units.names.gather(units.animal[first]),
            "key_point": place[first] + 1,
            "start": times(units.time[first]),
            "end": times(units.time[np.append(first[1:], len(place)) - 1]),
            "minutes": seconds / 60,
            "mode": pl.Series(_MODES).gather(flight.astype(int)),
            "direction": pl.Series(_DIRECTIONS).gather(direction),
            "dwell": pl.Series(_DWELLS).gather(long.astype(int)),
            "unit": units.animal[first],
            "place": place[first],
            "form": 10 * flight + 2 * direction + long,
        }
    )
    return visits.filter(pl.col("place") != NOWHERE)


@dataclass(frozen=True)
class Sentences:
    words: Ints
    offsets: Ints
    """Where each unit's words begin, and then how many there are. A unit may have none."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def unit(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def each(self) -> list[Ints]:
        return np.split(self.words, self.offsets[1:-1])

    def part(self, rows: Ints) -> Sentences:
        each = self.each()
        return Sentences.of([each[row] for row in rows])

    def at_most(self, length: int) -> Sentences:
        """A longer sentence keeps words at even steps."""
        return Sentences.of([words[:: -(-len(words) // length) or 1] for words in self.each()])

    def grams(self, longest: int) -> tuple[Ints, Ints]:
        """The unit and a number for each run of up to `longest` words."""
        unit, code, found = self.unit, np.zeros(len(self.words), np.int64), []
        for size in range(min(longest, len(self.words))):
            code = code[: len(self.words) - size] * _BASE + self.words[size:] + 1
            whole = unit[size:] == unit[: len(code)]
            found.append(np.stack([unit[size:][whole], code[whole]]))
        units, codes = np.hstack([np.empty((2, 0), np.int64), *found])
        return units, codes

    @classmethod
    def of(cls, sentences: list[Ints]) -> Sentences:
        return cls(np.concatenate([np.empty(0, np.int64), *sentences]), np.cumsum([0, *map(len, sentences)]))


@dataclass(frozen=True)
class Dictionary:
    """The commonest words. Each is a place and, unless `tokens` is "place", the form of the visit."""

    places: Places
    tokens: str
    codes: Ints

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def place(self) -> Ints:
        return self.codes // _FORMS

    def names(self) -> list[str]:
        shown = {"place": 1, "movement": 3, "dwell": 4}[self.tokens]
        parts = (
            (str(place + 1), _MODES[form // 10], _DIRECTIONS[form % 10 // 2], _DWELLS[form % 2])
            for place, form in zip(*np.divmod(self.codes, _FORMS), strict=True)
        )
        return [" ".join(part for part in word[:shown] if part != "none") for word in parts]

    def read(self, visits: pl.DataFrame, units: int) -> Sentences:
        """Unknown words are left out, and a word that follows itself is said once."""
        word = _positions(self.codes, _codes(visits, self.tokens))
        word, unit = word[word >= 0], visits["unit"].to_numpy()[word >= 0]
        new = (np.diff(word, prepend=-1) != 0) | (np.diff(unit, prepend=-1) != 0)
        return Sentences(word[new], np.searchsorted(unit[new], np.arange(units + 1)))

    def arrays(self) -> Arrays:
        return under("places", self.places.arrays()) | {"codes": self.codes}

    @classmethod
    def restore(cls, arrays: Arrays, tokens: str) -> Dictionary:
        return cls(Places.restore(within("places", arrays)), tokens, arrays["codes"])

    @classmethod
    def of(cls, places: Places, visits: pl.DataFrame, options: WordOptions, fewest: int = 2) -> Dictionary:
        codes, counts = np.unique(_codes(visits, options.tokens), return_counts=True)
        if len(codes) < fewest:
            raise InputError(
                "These tracks visit fewer than two key points, so their routes cannot be told apart. Lower radius_m or "
                "min_animals, or give longer tracks."
            )
        return cls(places, options.tokens, np.sort(codes[np.argsort(-counts, kind="stable")[: options.max_words]]))


@dataclass(frozen=True)
class Terms:
    """The words and runs of words that vectors count, with their inverse frequencies (Eq. 3.9)."""

    codes: Ints
    rarity: Floats

    def vectors(self, sentences: Sentences, longest: int, kind: str) -> sparse.csr_array:
        unit, code = sentences.grams(longest)
        term = _positions(self.codes, code)
        known = term >= 0
        cells = unit[known].astype(np.int32), term[known].astype(np.int32)
        counts = sparse.csr_array((np.ones(known.sum()), cells), shape=(len(sentences), len(self.codes)))
        if kind == "tfidf":
            counts.data *= self.rarity[counts.indices]
            return unit_rows(counts)
        return counts.sign() if kind == "binary" else counts

    def words(self) -> list[list[int]]:
        return [
            [int(code // _BASE**n % _BASE) - 1 for n in range(3, -1, -1) if code >= _BASE**n] for code in self.codes
        ]

    def places(self, dictionary: Dictionary) -> sparse.csr_array:
        """Each term's shares of the places."""
        runs = Sentences.of([np.array(run) for run in self.words()])
        cells = runs.unit, dictionary.place[runs.words]
        return sparse.csr_array(
            (1 / np.diff(runs.offsets)[runs.unit], cells), shape=(len(runs), len(dictionary.places))
        )

    @classmethod
    def of(cls, sentences: Sentences, longest: int) -> Terms:
        """A run must come in two sentences."""
        codes, shared = np.unique(np.unique(np.stack(sentences.grams(longest)), axis=1)[1], return_counts=True)
        kept = (codes < _BASE) | (shared > 1)
        return cls(codes[kept], rarity(shared[kept], len(sentences)))


def rarity(shared: Ints, units: int) -> Floats:
    return np.asarray(np.log((1 + units) / (1 + shared)) + 1)


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    scaled = matrix.data / np.repeat(lengths, np.diff(matrix.indptr))
    return sparse.csr_array((scaled, matrix.indices, matrix.indptr), shape=matrix.shape)


def _codes(visits: pl.DataFrame, tokens: str) -> Ints:
    form = visits["form"].to_numpy()
    return np.asarray(visits["place"].to_numpy() * _FORMS + {"place": 0, "movement": form & ~1, "dwell": form}[tokens])


def _positions(known: Ints, codes: Ints) -> Ints:
    at = np.searchsorted(known, codes)
    return np.where(np.append(known, -1)[at] == codes, at, -1)


def vector_table(individuals: pl.Series, places: Places, visits: pl.DataFrame, options: VectorOptions) -> pl.DataFrame:
    dictionary = Dictionary.of(places, visits, options, fewest=0)
    sentences = dictionary.read(visits, len(individuals))
    terms, words = Terms.of(sentences, options.ngrams), dictionary.names()
    vectors = terms.vectors(sentences, options.ngrams, options.vector or "tfidf").tocoo()
    names = pl.Series([" > ".join(words[word] for word in run) for run in terms.words()], dtype=pl.String)
    return pl.DataFrame(
        {"individual": individuals.gather(vectors.row), "term": names.gather(vectors.col), "value": vectors.data}
    )
