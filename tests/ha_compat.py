"""Lets the test plugin, which was built for one Home Assistant release, start on the others."""

# Home Assistant aliases httpx, so it must be imported before the plugin is.
from homeassistant.components import logger
from homeassistant.components.logger import helpers

# The plugin looks for this function where it lived before 2026.11.
if hasattr(helpers, "_clear_logger_overwrites"):
    logger._clear_logger_overwrites = helpers._clear_logger_overwrites
