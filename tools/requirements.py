"""Print what the installed Home Assistant requires for the integrations that the tests load."""

import json
from pathlib import Path

import homeassistant

COMPONENTS = Path(homeassistant.__file__).with_name("components")
# By name: importing them would need the very packages that are being looked up.
VOICE = ("ai_task", "assist_pipeline", "conversation", "ffmpeg", "stt", "tts")
PROVIDERS = (
    "google_generative_ai_conversation",
    "ollama",
    "open_router",
    "openai_conversation",
    "wyoming",
)

for domain in (*VOICE, *PROVIDERS):
    manifest = json.loads((COMPONENTS / domain / "manifest.json").read_text())
    print(*manifest.get("requirements", ()), sep="\n")
