"""Take a recording out of Home Assistant's speech cache, which has no interface for that."""

import asyncio
from functools import partial
from hashlib import sha1
from pathlib import Path
from typing import Any

from homeassistant.components.tts.const import DATA_TTS_MANAGER
from homeassistant.core import HomeAssistant, callback

from .changes import INTERNALS


@callback
def do_not_keep(hass: HomeAssistant, filler: asyncio.Task[Any], engine: str, text: str) -> None:
    """Drop the recording that is being made of a text.

    `filler` is the task that called the entity. It has written the file when it is done.
    """
    start, end = sha1(text.encode(), usedforsecurity=False).hexdigest(), f"_{engine}".lower()
    with INTERNALS:
        manager = hass.data[DATA_TTS_MANAGER]
        memory, files, folder = manager.mem_cache, manager.file_cache, Path(manager.cache_dir)
        keys = [
            key
            for key, cache in memory.items()
            if key.startswith(start) and key.endswith(end) and cache._partial_data is not None
        ]
    # A call that does not use files leaves an older file alone, and so does this.
    older_files = {key for key in keys if key in files}

    def drop(_task: object) -> None:
        for key in keys:
            memory.pop(key, None)
            if key not in older_files and (name := files.pop(key, None)):
                hass.async_add_executor_job(partial((folder / name).unlink, missing_ok=True))

    filler.add_done_callback(drop)
