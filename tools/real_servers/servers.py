"""Start, signal and stop Piper, Whisper and llama.cpp on loopback."""

import asyncio
from contextlib import suppress
import os
from pathlib import Path
import shutil
import signal
import subprocess
import sys
from typing import Any, Self

import aiohttp

from homeassistant.core import HomeAssistant

from ..environments import python_with
from ..house import ROOT, free_port
from ..providers import LLAMA_CPP, WYOMING, add_entry
from ..standins import HOST

MODELS, LLAMA_HOME = ROOT / ".tools/models", ROOT / ".tools/llama"


def _llama_server() -> str | None:
    return shutil.which("llama-server") or shutil.which("llama-server", path=LLAMA_HOME / "bin")


def install() -> None:
    """Get whatever is not there yet. Nothing after this leaves the machine."""
    python = python_with("speech")
    if not (MODELS / "chat.gguf").exists():
        subprocess.run([python, "-P", Path(__file__).with_name("models.py"), MODELS], check=True)
    if not _llama_server():
        if not shutil.which("micromamba"):
            sys.exit("Put llama.cpp's llama-server, or micromamba, on the PATH.")
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", LLAMA_HOME, "llama.cpp"], check=True)


class Server:
    """One process, which keeps its port when it is started again."""

    def __init__(self, domain: str, name: str) -> None:
        self.domain, self.name, self.port = domain, name, free_port()

    def _command(self) -> list[Any]:
        if self.domain == "conversation":
            address = ["--host", HOST, "--port", str(self.port)]
            return [_llama_server(), *address, "--threads", "1", "--model", MODELS / "chat.gguf"]
        program = {
            "tts": ["wyoming_piper", "--voice", "en_US-ljspeech-medium"],
            "stt": [
                *("wyoming_faster_whisper", "--stt-library", "transformers"),
                *("--language", "en", "--model", MODELS / "whisper"),
            ],
        }
        place = ["--uri", f"tcp://{HOST}:{self.port}", "--data-dir", MODELS, "--local-files-only"]
        return [python_with("speech"), "-m", *program[self.domain], *place]

    async def _is_up(self) -> bool:
        with suppress(OSError, aiohttp.ClientError):
            if self.domain == "conversation":
                async with aiohttp.request("GET", f"http://{HOST}:{self.port}/health") as response:
                    return response.ok
            (await asyncio.open_connection(HOST, self.port))[1].close()
            return True
        return False

    async def start(self) -> None:
        log = MODELS / f"{self.domain}-{self.name}.log"
        with log.open("w") as output:
            self._process = await asyncio.create_subprocess_exec(
                *self._command(),
                stdout=output,
                stderr=output,
                env=os.environ | {"HF_HUB_OFFLINE": "1"},
            )
        async with asyncio.timeout(180):
            while not await self._is_up():
                if self._process.returncode is not None:
                    raise RuntimeError(f"The {self.domain} server stopped: see {log}")
                await asyncio.sleep(0.1)

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            self._process.send_signal(number)

    async def stop(self) -> None:
        self.send(signal.SIGKILL)
        await self._process.wait()

    async def join(self, hass: HomeAssistant) -> None:
        """Add it through Home Assistant's own integration."""
        if self.domain == "conversation":
            data = {"base_url": f"http://{HOST}:{self.port}/v1", "api_key": "-", "streaming": True}
            agent = {"conversation": {"prompt": "Be brief.", "max_tokens": 60, "temperature": 0}}
            account = await add_entry(hass, LLAMA_CPP, self.name, data, agent)
        else:
            account = await add_entry(hass, WYOMING, self.name, {"host": HOST, "port": self.port})
        self.entity_id = account.entities[self.domain]

    async def __aenter__(self) -> Self:
        try:
            await self.start()
        except BaseException:
            await self.stop()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
