"""Tell a WAV header from audio."""

_RIFF_HEADER, _CHUNK_HEADER = 12, 8


def has_audio(data: bytes) -> bool:
    """Tell whether the start of an audio stream holds more than a WAV header."""
    if not b"RIFF".startswith(data[:4]):
        return True
    position = _RIFF_HEADER
    while (body := position + _CHUNK_HEADER) <= len(data):
        if data[position : position + 4] == b"data":
            return len(data) > body
        size = int.from_bytes(data[position + 4 : body], "little")
        position = body + size + size % 2
    return False
