"""The time, as the home sees it."""

from datetime import datetime

from homeassistant.util import dt as dt_util

from ..usage.periods import Moment


def present() -> Moment:
    """Return the present, in the home's time zone."""
    now = dt_util.now()
    return Moment(now.timestamp(), now.toordinal(), dt_util.get_default_time_zone())


def iso_time(time: float | None) -> str | None:
    """Return a timestamp in the home's time zone."""
    return (
        datetime.fromtimestamp(time, dt_util.get_default_time_zone()).isoformat() if time else None
    )
