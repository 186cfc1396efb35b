"""When one of Home Assistant's internals changes, no member is blamed."""

import logging

import pytest

from homeassistant.components import ai_task, tts
from homeassistant.exceptions import HomeAssistantError
from tests.calls.common import WholeSpeaker, kinds
from tests.common import BROKEN, ask, ask_often, causes, pool_of
from tools.callers import generate, speak
from tools.stubs import STUBS, WAV_HEADER, Agent, Listener, Speaker, Tasker


async def changed(self, *, new_argument):
    """The new signature of a method."""


async def assert_reported_once(hass, caplog, cause):
    (record,) = [
        record
        for record in caplog.records
        if record.name.startswith("custom_components") and record.levelno >= logging.WARNING
    ]
    assert isinstance(record.exc_info[1].__cause__, cause)
    assert record.exc_info[1].__cause__.__traceback__
    assert await causes(hass) == ["needs_update"]


@pytest.mark.parametrize(
    ("stub", "method"),
    [
        (Tasker, "internal_async_generate_data"),
        (Agent, "internal_async_process"),
        (Listener, "internal_async_process_audio_stream"),
        (Speaker, "internal_async_stream_tts_audio"),
        (WholeSpeaker, "async_internal_get_tts_audio"),
    ],
)
async def test_a_changed_signature_asks_for_an_update(hass, caplog, monkeypatch, stub, method):
    members = stub("a"), stub("b")
    pool = await pool_of(hass, *members)
    monkeypatch.setattr(stub, method, changed)

    assert await ask_often(pool, 3) == [None] * 3
    await assert_reported_once(hass, caplog, TypeError)
    assert (pool.statuses(), pool.failovers) == (["healthy"] * 2, [])
    for member in members:
        assert (pool.failures(member), pool.about(member)["requests_today"]) == ({}, 0)


async def test_the_caller_and_the_tester_are_told_why(hass, monkeypatch):
    pool = await pool_of(hass, Tasker("a"))
    monkeypatch.setattr(Tasker, "internal_async_generate_data", changed)
    for call in (generate(pool), pool.test_members()):
        with pytest.raises(HomeAssistantError, match="Update AI Pool"):
            await call


async def test_a_change_in_how_a_task_gets_its_chat_log_is_noticed(hass, caplog, monkeypatch):
    async def generate_data(self, session, task, context=None):
        self._async_get_ai_task_chat_log(task, context)

    pool = await pool_of(hass, Tasker("a"))
    monkeypatch.setattr(ai_task.AITaskEntity, "internal_async_generate_data", generate_data)
    with pytest.raises(HomeAssistantError, match="Update AI Pool"):
        await generate(pool)
    await assert_reported_once(hass, caplog, TypeError)


async def test_a_substitute_still_speaks_when_the_speech_cache_has_changed(
    hass, caplog, monkeypatch
):
    pool = await pool_of(hass, Speaker("a", BROKEN), Speaker("b"))
    monkeypatch.delattr(hass.data[tts.DATA_TTS_MANAGER], "file_cache")
    assert (await speak(pool), kinds(pool)) == (WAV_HEADER + b"b", ["transient"])
    await assert_reported_once(hass, caplog, AttributeError)


@pytest.mark.parametrize("stub", STUBS.values())
async def test_a_members_own_type_error_is_still_its_failure(hass, stub):
    pool = await pool_of(hass, stub("a", TypeError("takes 2 arguments")), stub("b"))
    assert (await ask(pool), kinds(pool), await causes(hass)) == ("b", ["unknown"], [])
