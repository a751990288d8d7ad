"""Frames in whatever order a person asks for them, which is mostly the next one or the last."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable, Iterator

from wingtrace.vision.recording import Picture, Stream

KEPT_BYTES = 384 << 20
OPEN_DECODERS = 12
IDLE_S = 60
_MOST_KEPT = 48
_LONGEST_SKIP = 60
"""Decoding this many frames costs about as much as a seek, which starts again at a key frame."""


class _Reader:
    """One camera's open decoder, and its latest pictures."""

    def __init__(self, stream: Stream) -> None:
        self.stream, self.used = stream, time.monotonic()
        self._lock = threading.Lock()
        self._kept: dict[int, Picture] = {}
        self._ahead: Iterator[Picture] | None = None
        self._next = self._asked = 0
        self._most = 1

    def picture(self, frame: int) -> Picture:
        with self._lock:
            if frame not in self._kept:
                self._decode(frame)
            self._asked = frame
            return self._kept[frame]

    def fit(self, room: int) -> None:
        with self._lock:
            self._most = max(1, min(_MOST_KEPT, room // (self.stream.info.width * self.stream.info.height)))
            self._trim()

    def _decode(self, frame: int) -> None:
        ahead, self._ahead = self._ahead, None  # a decoder that raises is not used again
        if ahead is None or not 0 <= frame - self._next <= _LONGEST_SKIP:
            stepping_back = 0 < self._asked - frame <= _LONGEST_SKIP
            self._next = max(0, frame - self._most + 1) if stepping_back else frame
            ahead = self.stream.pictures(self._next)
        for number in range(self._next, frame + 1):
            picture = next(ahead)
            if frame - number < self._most:
                self._kept.pop(number, None)
                self._kept[number] = picture.copy()
                self._trim()
        self._ahead, self._next = ahead, frame + 1

    def _trim(self) -> None:
        while len(self._kept) > self._most:
            del self._kept[next(iter(self._kept))]


class Frames:
    """Safe to share among threads. A decoder that is dropped closes its file."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers: OrderedDict[Hashable, _Reader] = OrderedDict()
        self._sweeping = False

    def picture(self, stream: Stream, frame: int) -> Picture:
        """Not to be written to."""
        key = stream.stamps, stream.columns
        with self._lock:
            new = key not in self._readers
            reader = self._readers.pop(key, None) or _Reader(stream)
            self._readers[key], reader.used = reader, time.monotonic()
            if len(self._readers) > OPEN_DECODERS:
                self._readers.popitem(last=False)
            readers = list(self._readers.values())
            if not self._sweeping:
                self._sweeping = True
                threading.Thread(target=self._sweep, daemon=True).start()
        for one in readers if new else [reader]:
            one.fit(KEPT_BYTES // len(readers))
        return reader.picture(frame)

    def _sweep(self) -> None:
        """An open file would keep a deleted recording on the disk."""
        while True:
            time.sleep(IDLE_S / 4)
            with self._lock:
                since = time.monotonic() - IDLE_S
                self._readers = OrderedDict(item for item in self._readers.items() if item[1].used > since)
                if not self._readers:
                    self._sweeping = False
                    return
