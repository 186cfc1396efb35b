import asyncio
from random import Random

from hypothesis import given, strategies as st
import pytest

from custom_components.ai_pool.calls.replay import Reader, Replay
from custom_components.ai_pool.calls.wav import has_audio
from tools.callers import stream_of
from tools.stubs import WAV_HEADER


@given(
    st.lists(st.binary(max_size=8), max_size=20),
    st.integers(1, 80),
    st.lists(st.integers(0, 20), max_size=3),
    st.integers().map(Random),
)
async def test_whoever_may_read_gets_everything_and_the_buffer_stays_bounded(
    chunks, limit, quitters, random
):
    async def dawdle():
        assert sum(map(len, replay.chunks)) <= limit + 8
        for _ in range(random.randrange(3)):
            await asyncio.sleep(0)

    async def source():
        for chunk in chunks:
            await dawdle()
            yield chunk

    replay = Replay(source(), limit)
    with replay.flowing(asyncio.create_task, lambda error: None):
        for wanted in [*quitters, len(chunks)]:
            if not replay.whole:
                assert sum(map(len, chunks)) > limit
                break
            with replay.read_by(Reader()) as stream:
                for chunk in chunks[:wanted]:
                    await dawdle()
                    assert await anext(stream) == chunk
                await stream.aclose()


@given(st.binary(max_size=9), st.binary(min_size=1, max_size=4))
def test_no_part_of_a_wav_header_is_audio(note, audio):
    extra = b"LIST" + len(note).to_bytes(4, "little") + note + b"\0" * (len(note) % 2)
    header = WAV_HEADER[:36] + extra + WAV_HEADER[36:]
    assert not any(has_audio(header[:end]) for end in range(len(header) + 1))
    assert has_audio(header + audio)
    assert has_audio(b"ID3" + audio)


async def test_a_task_that_outlives_its_attempt_does_not_take_a_part_for_the_whole():
    replay = Replay(stream_of([b"one", b"two"]))
    with replay.flowing(asyncio.create_task, lambda error: None):
        with replay.read_by(Reader()) as stream:
            assert await anext(stream) == b"one"
        with pytest.raises(asyncio.CancelledError):
            await anext(stream)
