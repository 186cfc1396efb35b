import asyncio
from contextlib import nullcontext
import logging
import shutil
import struct

import pytest

from homeassistant.components import tts
from homeassistant.components.tts.helper import get_engine_instance
from homeassistant.exceptions import HomeAssistantError
from tests.common import BROKEN, UNABLE, pool_of
from tools.callers import audio_stream, settle, speak, stream_of
from tools.stubs import READ, READ_ALL, SILENT, WAV_HEADER, Speaker

from .common import WholeSpeaker, kinds, speaker


async def test_audio_leaves_before_the_text_has_ended(hass):
    pool = await pool_of(hass, member := Speaker("a", (WAV_HEADER, READ, b"one", READ_ALL, b"two")))
    heard, chunks = asyncio.Event(), []

    async def text():
        yield "Good "
        await heard.wait()
        yield "morning"

    async for chunk in audio_stream(pool, text()):
        chunks.append(chunk)
        heard.set()
    assert chunks == [WAV_HEADER + b"one", b"two"]
    assert pool.about(member)["input_chars_today"] == len("Good morning")


@pytest.mark.parametrize(
    "moves",
    [(READ, BROKEN), (WAV_HEADER[:9], WAV_HEADER[9:], BROKEN), (WAV_HEADER, READ_ALL), (READ_ALL,)],
)
async def test_until_the_first_audio_the_next_member_takes_over_with_all_the_text(hass, moves):
    pool = await pool_of(hass, Speaker("a", moves), second := Speaker("b"))
    assert await speak(pool, stream_of(["Good ", "morning"])) == WAV_HEADER + b"b"
    assert (second.read, len(pool.failovers)) == (["Good ", "morning"], 1)


@pytest.mark.parametrize(
    ("moves", "audio"), [((READ_ALL, WAV_HEADER), WAV_HEADER), (READ_ALL, b""), (UNABLE, b"")]
)
async def test_no_audio_is_the_right_answer_to_no_words(hass, moves, audio):
    pool = await pool_of(hass, first := Speaker("a", moves), second := Speaker("b"))
    assert (await speak(pool, "..."), second.asked) == (audio, [])
    assert (pool.failures(first), pool.exhaustions) == ({}, [])


async def test_after_the_first_audio_a_failure_is_the_callers(hass):
    pool = await pool_of(hass, Speaker("a", (WAV_HEADER, b"one", BROKEN)), second := Speaker("b"))
    with pytest.raises(HomeAssistantError, match=r"Pool answered: a \(transient\)"):
        await speak(pool)
    assert (second.asked, pool.failovers, len(pool.exhaustions)) == ([], [], 1)


async def test_the_deadline_does_not_run_while_the_member_waits_for_text(clock, hass):
    async def slowly():
        yield "Good "
        await asyncio.sleep(100)
        yield "morning"

    pool = await pool_of(hass, Speaker("a", (READ_ALL, WAV_HEADER, *(b"a", 20) * 3)))
    assert await clock.time(speak(pool, slowly())) == (WAV_HEADER + b"aaa", 160)


async def test_broken_text_is_the_callers_error(hass):
    async def broken():
        yield "Good "
        raise LookupError

    pool = await pool_of(hass, Speaker("a"))
    with pytest.raises(LookupError):
        await speak(pool, broken())
    assert pool.exhaustions == []


async def test_a_member_that_speaks_while_the_text_streams_still_learns_its_pace(clock, hass):
    async def slow_text():
        yield "Good "
        await asyncio.sleep(2)
        yield "morning"

    first = Speaker("a", *[(READ, 0.25, WAV_HEADER, b"a", READ_ALL)] * 5, SILENT)
    pool = await pool_of(hass, first, Speaker("b"))
    for _ in range(5):
        await clock.time(speak(pool, slow_text()))
    assert await clock.time(speak(pool)) == (WAV_HEADER + b"b", 3.2 * 0.25)


def logs(*message):
    return lambda: logging.getLogger("custom_components.some_member").warning(*message)


complain = logs("Unexpected disconnection")


@pytest.mark.parametrize(
    ("moves", "failures"),
    [
        ((READ, WAV_HEADER, b"one"), {"transient": 1}),
        ((READ_ALL, WAV_HEADER, b"one", complain), {"transient": 1}),
        ((READ_ALL, complain, WAV_HEADER, b"one"), {}),
        ((READ_ALL, WAV_HEADER, b"one", logs("Error code: 401 from the usage report")), {}),
        ((READ_ALL, WAV_HEADER, b"one", logs("No tags: %s", ValueError("bad frame"))), {}),
        (
            (READ, WAV_HEADER, b"one", logs("Stopped: %s", ValueError("Error code: 429"))),
            {"capacity": 1},
        ),
        ((READ_ALL, logs("Error code: 402")), {"quota": 1}),
    ],
)
async def test_the_log_explains_broken_speech_and_spoils_whole_speech_only_if_the_server_left(
    hass, moves, failures
):
    pool = await pool_of(hass, member := Speaker("a", moves))
    with pytest.raises(HomeAssistantError) if failures else nullcontext():
        await speak(pool, stream_of(["Good ", "morning"]))
    await settle()
    assert pool.failures(member) == failures


@pytest.mark.parametrize("moves", [(SILENT,), (WAV_HEADER, b"one", SILENT)])
async def test_a_listener_that_leaves_ends_the_attempt(hass, moves):
    pool = await pool_of(hass, member := Speaker("a", moves))

    async def listen():
        request = tts.TTSAudioRequest("en-US", {}, stream_of(["Hello"]))
        response = await get_engine_instance(hass, pool.entity_id).async_stream_tts_audio(request)
        async for _ in response.data_gen:
            pass

    call = asyncio.create_task(listen())
    await settle()
    assert member.running == 1
    call.cancel()
    await settle()
    assert (member.running, pool.failures(member)) == (0, {})


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="Home Assistant converts with ffmpeg")
async def test_the_sample_rate_asked_for_survives_failover(hass):
    second = Speaker("b", (READ_ALL, WAV_HEADER, bytes(3200)))
    pool = await pool_of(hass, speaker("a", BROKEN, preferred_sample_rate=22050), second)
    assert struct.unpack_from("<I", await speak(pool, preferred_sample_rate=48000), 24) == (48000,)


async def test_text_that_came_after_one_failure_is_hidden_in_the_next_and_is_no_evidence(hass):
    secret = "the safe has an invalid api key inside"
    echo = HomeAssistantError(f"Cannot say {secret}")
    first, second = Speaker("a", (READ, BROKEN)), Speaker("b", (READ_ALL, echo))
    pool = await pool_of(hass, first, second, Speaker("c"))

    async def text():
        yield "Listen, "
        await settle()
        yield secret

    await speak(pool, text())
    await settle()
    assert pool.about(second)["last_error"] == "Cannot say […]"
    assert kinds(pool) == ["transient", "unknown"]


async def test_a_member_that_takes_only_whole_texts_gets_them_whole(hass):
    mute, member = WholeSpeaker("a", None), WholeSpeaker("b", WAV_HEADER + b"b")
    pool = await pool_of(hass, mute, member)
    assert await speak(pool, stream_of(["Good ", "morning"])) == WAV_HEADER + b"b"
    assert (member.asked, kinds(pool)) == (["Good morning"], ["unknown"])
