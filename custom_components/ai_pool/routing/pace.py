"""How long a member usually takes, and whether it seems to be gone."""

from heapq import nsmallest
from itertools import chain
import math
from statistics import median
from typing import NamedTuple
from zlib import crc32

from ..failures.kinds import Kind
from ..usage.counters import Sample

SUSPECT_HEAD_START = 0.02

_SAMPLES, _FEWEST_SAMPLES, _MOST_GROUPS = 30, 5, 32
# A little over three: a median of few samples is noisy, and each false start spends a request.
_MEDIANS = 3.2


class Size(NamedTuple):
    """What tells how long a request will take: its length, or else the name of its task."""

    length: float = 1
    task: str | None = None

    @property
    def group(self) -> str:
        """Return the key of its samples. They are stored, so it does not show the task's name."""
        if self.task is not None:
            return f"task {crc32(self.task.encode(errors='replace')):08x}"
        return f"length {int(math.log2(self.length))}"


class Pace:
    """A member's recent times to first output, by the size of the request."""

    def __init__(self, samples: dict[str, list[Sample]]) -> None:
        self._groups = samples
        self._last_number = max((sample.number for sample in self._all()), default=0)

    @property
    def known(self) -> bool:
        """Tell whether there are enough samples to go by."""
        return sum(map(len, self._groups.values())) >= _FEWEST_SAMPLES

    def head_start(self, size: Size, deadline: float, shortest: float) -> float:
        """Return the seconds of silence that are still normal for a request of this size."""
        if not self.known or (usual := self._usual(size)) is None:
            return deadline / 4
        return min(max(_MEDIANS * usual, shortest), deadline / 2)

    def add(self, size: Size, seconds: float) -> None:
        """Take a sample. Each group keeps its own, so frequent requests push out no rare ones."""
        self._last_number += 1
        key = size.group
        group = self._groups[key] = self._groups.pop(key, [])  # The last used is the last listed.
        group.append(Sample(self._last_number, round(seconds, 4), size.length))
        del group[:-_SAMPLES]
        if len(self._groups) > _MOST_GROUPS:
            # Names that came only once go first, the oldest of them.
            del self._groups[min(self._groups, key=lambda k: k == key or len(self._groups[k]) > 1)]

    def _all(self) -> chain[Sample]:
        return chain.from_iterable(self._groups.values())

    def _usual(self, size: Size) -> float | None:
        if size.task is not None:
            times = [sample.seconds for sample in self._groups.get(size.group, ())]
            return median(times) if len(times) >= _FEWEST_SAMPLES else max(times, default=None)
        length = size.length
        similar = sorted([s for s in self._all() if length / 2 <= s.size <= length * 2])[-_SAMPLES:]
        if len(similar) < _FEWEST_SAMPLES:
            similar = nsmallest(
                _FEWEST_SAMPLES, self._all(), key=lambda sample: abs(math.log(sample.size / length))
            )
        return median([sample.seconds * max(length / sample.size, 1) for sample in similar])


class Health:
    """What a member's latest attempts say about it. Times are the event loop's."""

    def __init__(self) -> None:
        self.suspect = False
        """It gets almost no head start."""
        self.failing = False
        """It shows the status `failing`."""
        self._last_output = -math.inf
        self._started = 0
        self._last_kinds: list[Kind] = []

    def started(self) -> int:
        """Note a new attempt, and return its serial number."""
        self._started += 1
        return self._started

    def heard(self, now: float) -> None:
        """Note output."""
        self.suspect = self.failing = False
        self._last_output = now

    def silent(self, since: float) -> None:
        """Note an attempt that stayed silent, unless the member had output for another since."""
        self.suspect |= self._last_output <= since

    def failed(self, kind: Kind, serial: int, silent_since: float, *, expired: bool) -> None:
        """Note a failure. One that the member has answered past says nothing about it now."""
        if self._last_output > silent_since:
            return
        kinds = self._last_kinds = [*self._last_kinds[-1:], kind]
        self.suspect |= expired or kinds == [Kind.TRANSIENT] * 2
        self.failing |= (expired and serial == self._started) or (
            len(kinds) == 2 and {*kinds} <= {Kind.TRANSIENT, Kind.UNKNOWN}
        )

    def worked(self) -> None:
        """Note an answer, a decline or a reset. Each ends a row of failures."""
        self.failing, self._last_kinds = False, []
