"""Slows the guessing of passwords."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException

WINDOW_S = 15 * 60
# The low limit is on a name from one address, so that a stranger elsewhere cannot easily lock its owner out.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 5, 50, 100


class Throttle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tries: deque[tuple[float, str, str]] = deque()

    @contextmanager
    def attempt(self, name: str, address: str) -> Iterator[None]:
        """Counts from its start, so that guesses sent at once gain nothing. One that ends well clears its kind."""
        with self._lock:
            now = time.monotonic()
            while self._tries and self._tries[0][0] < now - WINDOW_S:
                self._tries.popleft()
            for most, times in (
                (PER_NAME_AND_ADDRESS, [when for when, *who in self._tries if who == [name, address]]),
                (PER_ADDRESS, [when for when, _, place in self._tries if place == address]),
                (PER_NAME, [when for when, who, _ in self._tries if who == name]),
            ):
                if len(times) >= most:
                    wait = math.ceil(times[-most] + WINDOW_S - now)
                    message = f"There were too many wrong passwords. Try again in {math.ceil(wait / 60)} min."
                    raise HTTPException(429, message, {"Retry-After": str(wait)})
            self._tries.append((now, name, address))
        yield
        with self._lock:
            self._tries = deque(one for one in self._tries if one[1:] != (name, address))
