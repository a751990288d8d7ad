"""Vectors for words from the company that they keep: skip-gram and CBOW (Ardakani 4.2 and 4.3.3)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.neighbors import NearestNeighbors

from wingtrace.arrays import Floats, Ints, loose_kernel
from wingtrace.errors import InputError
from wingtrace.mining.options import EmbeddingOptions
from wingtrace.mining.sentences import Sentences, Terms

_WORDS_READ = 300_000
_RATE = 0.025
_NOISE_SLOTS = 1 << 16


@dataclass(frozen=True)
class Embedding:
    vectors: Floats
    outputs: Floats
    biases: Floats
    """A word's score, with its bias, is the logarithm of its chance but for a constant, under either loss."""

    def surprise(self, sentences: Sentences, options: EmbeddingOptions) -> tuple[float, float]:
        """The full softmax's loss in nats a predicted word, and that of the words' frequencies in these sentences."""
        words, unit, size = sentences.words, sentences.unit, len(self.vectors)
        pairs = np.hstack(
            [np.flatnonzero(unit[n:] == unit[:-n]) + np.array([[0], [n]]) for n in range(1, options.window + 1)]
        )
        at, other = np.hstack([pairs, pairs[::-1]])
        if not len(at):
            return np.nan, np.nan
        if options.embedding == "skipgram":
            given, wanted = words[at], words[other]
            chances = log_softmax(self.vectors @ self.outputs.T + self.biases, axis=1)[given, wanted]
        else:
            around = sparse.csr_array((np.ones(len(at)), (at, words[other])), shape=(len(words), size))
            rows = np.unique(at)[:: len(words) // 10_000 + 1]
            means, wanted = around[rows] @ self.vectors / around[rows].sum(axis=1)[:, None], words[rows]
            chances = log_softmax(means @ self.outputs.T + self.biases, axis=1)[np.arange(len(rows)), wanted]
        return float(-chances.mean()), float(-np.log(np.bincount(wanted)[wanted] / len(wanted)).mean())

    def of_sentences(self, sentences: Sentences) -> Floats:
        """The tf-idf mean of each one's centred word vectors, of length one; NaN for one without words."""
        terms = Terms.of(sentences, 1)
        weights = terms.vectors(sentences, 1, "tfidf").sqrt()
        sums = weights @ (self.vectors - self.vectors.mean(axis=0))[terms.codes - 1]
        with np.errstate(invalid="ignore"):
            return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def most_alike(vectors: Floats, count: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Pairs of rows, the second's rank among those most like the first, and their cosine."""
    rows = np.flatnonzero(np.isfinite(vectors[:, 0]))
    if (count := min(count, len(rows) - 1)) < 1:
        return rows[:0], rows[:0], rows[:0], np.empty(0)
    apart, nearest = NearestNeighbors(n_neighbors=count, metric="cosine").fit(vectors[rows]).kneighbors()
    return np.repeat(rows, count), rows[nearest.ravel()], np.tile(np.arange(count) + 1, len(rows)), 1 - apart.ravel()


def embed(
    sentences: Sentences, size: int, options: EmbeddingOptions, report: Callable[[float], None], passes: int = 0
) -> Embedding:
    """`size` is the dictionary's. By default it reads the sentences 5 to 200 times, more if there are few."""
    if np.diff(sentences.offsets).max() < 2:
        raise InputError("No track visits two key points, so no place has a context. Lower radius_m or min_animals.")
    random = np.random.default_rng(options.seed)
    noise = (np.bincount(sentences.words, minlength=size) + 0.1) ** 0.75
    noise /= noise.sum()
    slots = np.searchsorted(np.cumsum(noise), (np.arange(_NOISE_SLOTS) + 0.5) / _NOISE_SLOTS).astype(np.int32)
    vectors = ((random.random((size, options.dimensions)) - 0.5) / options.dimensions).astype(np.float32)
    outputs, nce = np.zeros_like(vectors), options.loss == "nce"
    # NCE's logit is the log of the model's chance over the noise's. Its bias starts at the noise's log chance.
    offsets = np.full(size, -np.log(options.negatives) * nce, np.float32)
    passes = passes or int(np.clip(_WORDS_READ / len(sentences.words), 5, 200))
    for done in range(passes):
        report(done / passes)
        rates = _RATE * (1 - done / passes), _RATE * (1 - (done + 1) / passes)
        shape = options.window, options.negatives, options.embedding == "cbow", nce
        order, state = random.permutation(len(sentences)), int(random.integers(2**62))
        _read(sentences.words, sentences.offsets, order, vectors, outputs, offsets, slots, *shape, *rates, state)
    return Embedding(vectors, outputs, offsets + np.log(noise))


@loose_kernel
def _read(
    words: Ints,
    ends: Ints,
    order: Ints,
    vectors: Floats,
    outputs: Floats,
    offsets: Floats,
    slots: Ints,
    window: int,
    negatives: int,
    cbow: bool,
    nce: bool,
    rate: float,
    last_rate: float,
    state: int,
) -> None:
    """One pass of stochastic gradient descent. Nearer words are more often in the window, as in word2vec."""
    width, slowing = vectors.shape[1], (rate - last_rate) / len(words)
    hidden, change = np.empty(width, np.float32), np.empty(width, np.float32)
    scores, drawn = np.empty(negatives + 1, np.float32), np.empty(negatives + 1, np.int64)
    chances = (1 / (1 + np.exp(-np.linspace(-8, 8, 1025)))).astype(np.float32)
    for sentence in order:
        for at in range(ends[sentence], ends[sentence + 1]):
            state = state * 6364136223846793005 + 1442695040888963407
            reach, rate = ((state >> 33) & 0xFFFFFF) % window + 1, rate - slowing
            first, end = max(ends[sentence], at - reach), min(ends[sentence + 1], at + reach + 1)
            for other in range(first, end):
                if end - first < 2 or (other == at) != cbow:
                    continue
                # CBOW predicts the word from the mean of those around it, and skip-gram each of those from the word.
                low, high = (first, end) if cbow else (at, at + 1)
                share = np.float32(1 / (high - low - cbow))
                hidden[:], change[:] = 0, 0
                for source in range(low, high):
                    word = words[source]
                    for d in range(width if source != other else 0):
                        hidden[d] += share * vectors[word, d]
                for k in range(negatives + 1):
                    state = state * 6364136223846793005 + 1442695040888963407
                    word = slots[(state >> 40) & (_NOISE_SLOTS - 1)] if k else words[other]
                    score = offsets[word]
                    for d in range(width):
                        score += hidden[d] * outputs[word, d]
                    drawn[k], scores[k] = word, score
                for k in range(negatives + 1):
                    chance, word = chances[max(0, min(1024, int(scores[k] * 64 + 512.5)))], drawn[k]
                    step = np.float32(rate * ((k == 0) - chance))
                    offsets[word] += step * nce
                    for d in range(width):
                        change[d] += step * outputs[word, d]
                        outputs[word, d] += step * hidden[d]
                for source in range(low, high):
                    word = words[source]
                    for d in range(width if source != other else 0):
                        vectors[word, d] += change[d]
