"""Put pools under load, give them large inputs, and kill one."""

import sys

from ..report import run_parts
from .growth import growth
from .load import load
from .power_cut import power_cut

sys.exit(run_parts(__doc__, {"load": load, "growth": growth, "power-cut": power_cut}))
