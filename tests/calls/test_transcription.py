import asyncio
import logging
from weakref import WeakValueDictionary

import pytest

from homeassistant.components import stt
from tests.common import BROKEN, pool_of, restart
from tools.callers import RECORDING, settle, stream_of, transcribe, wav_metadata
from tools.stubs import READ, READ_ALL, SILENT, Listener

from .common import join_as, kinds

MEMBER_LOG = logging.getLogger("custom_components.some_member")
HUGE = RECORDING * 200


async def test_the_first_member_hears_live_and_the_next_hears_everything(hass):
    first, second = Listener("a", (READ, BROKEN)), Listener("b")
    pool, more = await pool_of(hass, first, second), asyncio.Event()

    async def speaking():
        yield b"one"
        await more.wait()
        yield b"two"

    call = asyncio.create_task(transcribe(pool, speaking()))
    await settle()
    assert first.read == [b"one"]
    more.set()
    assert ((await call).text, second.read) == ("b", [b"one", b"two"])


async def test_a_recording_past_the_buffer_reaches_one_member_whole_and_none_in_part(hass):
    first, second = Listener("a", (READ_ALL, BROKEN)), Listener("b")
    pool = await pool_of(hass, first, second, audio_buffer_mb=1)
    assert (await transcribe(pool, HUGE)).result == "error"
    assert (b"".join(first.read) == HUGE, second.asked) == (True, [])


async def test_a_member_that_stops_listening_to_a_huge_recording_meets_its_deadline(clock, hass):
    pool = await pool_of(hass, Listener("a", SILENT), second := Listener("b"), audio_buffer_mb=1)
    result, seconds = await clock.time(transcribe(pool, HUGE))
    assert (result.text, seconds, b"".join(second.read) == HUGE) == ("b", 30, True)


async def test_the_clocks_run_from_the_end_of_the_recording(clock, hass):
    async def rambling():
        for _ in range(10):
            yield b"and"
            await asyncio.sleep(10)

    pool = await pool_of(hass, Listener("a", SILENT), Listener("b", (READ_ALL, 2, "b")))
    result, seconds = await clock.time(transcribe(pool, rambling()))
    assert (result.text, seconds) == ("b", 100 + 7.5 + 2)


async def test_a_broken_microphone_is_the_callers_error(hass):
    async def broken():
        yield b"one"
        await asyncio.sleep(0)
        raise ConnectionResetError

    pool = await pool_of(hass, first := Listener("a"), second := Listener("b"))
    with pytest.raises(ConnectionResetError):
        await transcribe(pool, broken())
    await settle()
    assert (pool.failures(first), first.running, second.asked) == ({}, 0, [])


async def test_bare_errors_made_at_once_are_each_judged_by_their_own_log(clock, hass):
    logs = {
        "quota": lambda: MEMBER_LOG.error("Failed: %s", RuntimeError("Error code: 402")),
        "auth": lambda: MEMBER_LOG.error("Failed", exc_info=RuntimeError("Error code: 401")),
        "capacity": lambda: MEMBER_LOG.warning("The server is %s", "overloaded"),
        "unknown": lambda: None,
    }
    members = {kind: Listener(kind, (1, log, 1, None)) for kind, log in logs.items()}
    pools = {kind: await pool_of(hass, member) for kind, member in members.items()}
    await clock.time(asyncio.gather(*map(transcribe, pools.values())))
    assert all(pools[kind].failures(member) == {kind: 1} for kind, member in members.items())


async def test_members_that_cannot_take_the_language_or_the_audio_are_passed_over(hass):
    rates = (stt.AudioSampleRates.SAMPLERATE_48000,)
    studio = Listener("b", supported_languages=["de-DE"], supported_sample_rates=rates)
    german = Listener("c", supported_languages=["de"])
    pool = await pool_of(hass, Listener("a"), studio, german)
    assert (await transcribe(pool, language="de-DE")).text == "c"
    assert (german.asked[0].language, pool.about(studio)["requests_today"]) == ("de", 0)

    await german.async_remove()
    await restart(pool)
    entity = stt.async_get_speech_to_text_entity(hass, pool.entity_id)
    assert entity.check_metadata(wav_metadata("de"))
    assert entity.audio_processing.requires_external_vad


def logs(*message):
    return lambda: MEMBER_LOG.error(*message)


@pytest.mark.parametrize(
    ("integration", "moves", "failures"),
    [
        ("cloud", (), []),
        (
            "cloud",
            (logs("Voice error: %s", OSError("Error processing en-US speech: 429")),),
            ["capacity"],
        ),
        (
            "cloud",
            (logs("Voice error: %s", OSError("Error processing en-US speech: 401")),),
            ["transient"],
        ),
        ("other", (), ["unknown"]),
        ("other", (logs('{"text": ""}'),), []),
        ("other", (logs("Got %s", {"task": "transcribe", "text": " "}),), []),
        ("other", (logs('{"usage": {"seconds": 1}, "text": ""}'),), []),
        ("other", (logs('{"error": {"text": "Bad audio"}}'),), ["unknown"]),
    ],
)
async def test_an_error_that_means_silence_is_no_failure_and_uploads_nothing_more(
    hass, integration, moves, failures
):
    first = await join_as(hass, integration, Listener("a", (READ_ALL, *moves, None)))
    pool = await pool_of(hass, first, Listener("b"))
    assert (await transcribe(pool)).text == ("b" if failures else None)
    await settle()
    assert (kinds(pool), pool.exhaustions) == (failures, [])


async def test_with_logging_turned_down_a_bare_error_may_be_a_refusal(hass, caplog):
    caplog.set_level(logging.CRITICAL, "homeassistant.components.cloud")
    pool = await pool_of(hass, await join_as(hass, "cloud", Listener("a", None)), Listener("b"))
    assert ((await transcribe(pool)).text, kinds(pool)) == ("b", ["unknown"])


async def test_a_logged_error_does_not_spoil_a_transcript(hass):
    pool = await pool_of(hass, Listener("a", (logs("%s", BROKEN), "a")), Listener("b"))
    assert ((await transcribe(pool)).text, kinds(pool)) == ("a", [])


async def test_a_recording_is_released_when_its_call_ends(hass):
    class Chunk(bytearray):
        pass

    kept = WeakValueDictionary()

    async def speaking():
        for number in range(3):
            yield kept.setdefault(number, Chunk(b"and"))

    first, second = Listener("a", (READ, logs("%s", "Down"), None)), Listener("b")
    assert (await transcribe(await pool_of(hass, first, second), speaking())).text == "b"
    assert len(kept) == 3
    del first.read, second.read
    await settle()
    assert not kept


async def test_a_member_that_takes_a_huge_recording_slowly_keeps_its_deadline_away(clock, hass):
    pool = await pool_of(hass, Listener("a", (*(20, READ) * 3, "a")), audio_buffer_mb=1)
    result, seconds = await clock.time(transcribe(pool, stream_of([HUGE] * 3)))
    assert (result.text, seconds) == ("a", 60)
