"""What the tests, the demo and the benchmarks share. None of it ships."""

import homeassistant  # noqa: F401  It aliases httpx and voluptuous, so it goes before any user of them.
