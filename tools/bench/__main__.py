"""Measure what a pool costs, beside LiteLLM's Router, on loopback."""

import sys

from ..report import run_parts
from .outage import dead_member, false_starts
from .overhead import overhead
from .side_effects import recorder_rows, streaming

PARTS = {
    "overhead": overhead,
    "dead-member": dead_member,
    "false-starts": false_starts,
    "streaming": streaming,
    "recorder": recorder_rows,
}
sys.exit(run_parts(__doc__, PARTS))
