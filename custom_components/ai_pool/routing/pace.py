"""How long a member may be silent before the next one starts too."""

from statistics import median

SUSPECT_HEAD_START = 0.02

_SAMPLES, _FEWEST_SAMPLES = 30, 5
# A little over three: a median of few samples is noisy, and each false start spends a request.
_MEDIANS = 3.2


class Pace:
    """A member's recent times to first output, and whether it seems to be gone."""

    def __init__(self, samples: list[float]) -> None:
        self.suspect = False
        self._samples = samples
        self._last_output = float("-inf")
        self._transient_failures = 0

    def head_start(self, deadline: float, shortest: float) -> float:
        """Return the seconds of silence that are still normal for this member."""
        if self.suspect:
            return SUSPECT_HEAD_START
        if len(self._samples) < _FEWEST_SAMPLES:
            return deadline / 4
        return min(max(_MEDIANS * median(self._samples), shortest), deadline / 2)

    def heard(self, now: float, seconds: float | None) -> None:
        """Note a first output, and how long it took where that says something."""
        self.suspect, self._last_output = False, now
        if seconds is not None:
            self._samples.append(seconds)
            del self._samples[:-_SAMPLES]

    def silent(self, since: float) -> None:
        """Note an attempt that went silent, unless the member has spoken in another since."""
        if self._last_output <= since:
            self.suspect = True

    def failed(self, since: float, *, transient: bool) -> None:
        """Note a failure."""
        self._transient_failures = self._transient_failures + 1 if transient else 0
        if self._transient_failures >= 2:
            self.silent(since)

    def answered(self) -> None:
        """Note a success."""
        self._transient_failures = 0
