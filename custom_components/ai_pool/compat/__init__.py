"""Every use of Home Assistant's internals. Nothing here imports the rest of the integration."""
