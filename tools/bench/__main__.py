"""Measure what a pool costs, beside LiteLLM's Router, on loopback."""

import sys

from ..report import run_parts
from .false_starts import false_starts
from .outage import dead_member
from .overhead import overhead
from .side_effects import recorder_rows, streaming
from .waiting import waiting
from .week import week

PARTS = {
    "week": week,
    "overhead": overhead,
    "dead-member": dead_member,
    "false-starts": false_starts,
    "waiting": waiting,
    "streaming": streaming,
    "recorder": recorder_rows,
}
sys.exit(run_parts(__doc__, PARTS))
