"""Ardakani's 4.4.2: one layer of 128 LSTM cells reads a route's embedded words, or their places' coordinates."""

import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.learning import load_weights, torch, weights_of
from wingtrace.mining.classifiers import Lesson, read
from wingtrace.mining.embedding import embed
from wingtrace.mining.folds import split
from wingtrace.mining.options import ClassifierOptions
from wingtrace.mining.sentences import Sentences
from wingtrace.mining.views import principal
from wingtrace.saved_model import Arrays, under, within
from wingtrace.trajectory.units import Units

_CELLS = 128
_LONGEST = 300
_BATCH = 32
_EPOCHS = 60
_PATIENCE = 6


class _Reader(torch.nn.Module):
    def __init__(self, vectors: Floats, count: int) -> None:
        super().__init__()
        # One more word, of zeros, opens every sentence, so that one without words gets an answer too.
        self.vectors = torch.tensor(np.pad(vectors, [(0, 1), (0, 0)]), dtype=torch.float32)
        self.lstm = torch.nn.LSTM(vectors.shape[1], _CELLS, batch_first=True)
        self.dropout, self.out = torch.nn.Dropout(0.3), torch.nn.Linear(_CELLS, count)

    def forward(self, sentences: list[Ints]) -> torch.Tensor:
        """From the mean of the states, as the last alone has forgotten most of a long route."""
        opened = [torch.tensor(np.append(-1, words)) for words in sentences]
        padded = torch.nn.utils.rnn.pad_sequence(opened, batch_first=True)
        lengths = torch.tensor([len(words) for words in opened])[:, None]
        states = self.lstm(self.vectors[padded])[0] * (torch.arange(padded.shape[1]) < lengths)[..., None]
        logits: torch.Tensor = self.out(self.dropout(states.sum(dim=1) / lengths))
        return logits

    def logits(self, sentences: list[Ints]) -> torch.Tensor:
        self.eval()
        with torch.no_grad():
            return torch.cat([self(sentences[at : at + _BATCH]) for at in range(0, len(sentences), _BATCH)])


def fit(lesson: Lesson) -> Arrays:
    """A fifth of the training animals say when to stop."""
    options, dictionary = lesson.options, lesson.dictionary
    if options.method == "lstm":
        vectors = embed(lesson.sentences, len(dictionary), options, lambda done: lesson.report(done / 5)).vectors
    else:
        vectors = principal(dictionary.places.centres[dictionary.place])
    vectors = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0).mean() or 1)
    sentences, classes = lesson.sentences.at_most(_LONGEST).each(), torch.tensor(lesson.classes)
    train, held = split(lesson.classes, lesson.units.owner, 5, options.seed)[0]
    torch.manual_seed(options.seed)
    network, random = _Reader(vectors, lesson.count), np.random.default_rng(options.seed)
    optimiser, entropy = torch.optim.Adam(network.parameters(), 1e-3), torch.nn.functional.cross_entropy
    lengths, best = np.array([len(sentences[row]) + 1 for row in train]), (np.inf, 0, weights_of(network))
    for epoch in range(_EPOCHS):
        lesson.report(0.2 + 0.8 * epoch / _EPOCHS)
        network.train()
        alike = train[np.argsort(lengths * random.uniform(0.6, 1.4, len(train)))]  # so that little is padding
        batches = np.array_split(alike, max(min(4, len(train)), len(train) // _BATCH))
        for rows in (batches[n] for n in random.permutation(len(batches))):
            optimiser.zero_grad()
            torch.autograd.backward(entropy(network([sentences[row] for row in rows]), classes[rows]))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
        loss = entropy(network.logits([sentences[row] for row in held]), classes[held]).item()
        if loss < best[0] - 1e-3:
            best = loss, epoch, weights_of(network)
        elif epoch - best[1] >= _PATIENCE:
            break
    return under("dictionary", dictionary.arrays()) | under("network", best[2]) | {"vectors": vectors}


def predict(arrays: Arrays, units: Units, options: ClassifierOptions) -> Floats:
    network = _Reader(arrays["vectors"], len(arrays["network.out.bias"]))
    load_weights(network, within("network", arrays))
    sentences: Sentences = read(arrays, units, options).at_most(_LONGEST)
    return network.logits(sentences.each()).softmax(dim=1).double().numpy()
