"""Which language and voice is spoken, and what Home Assistant's speech cache may keep."""

import pytest

from homeassistant.components import tts
from homeassistant.exceptions import HomeAssistantError
from tests.common import BROKEN, BUSY, pool_of
from tests.restarts import pool_named
from tools.callers import speak
from tools.stubs import READ_ALL, WAV_HEADER, Speaker

from .common import kinds, speaker

NO_SUCH_VOICE = HomeAssistantError("Error code: 400 - Unknown voice")


def says(name):
    return READ_ALL, WAV_HEADER, name.encode()


def voices_asked_of(member):
    return [request.options.get("voice") for request in member.asked]


async def announce(pool, language=None, **options):
    """Speak with the cache, and return the name of the member that is heard."""
    hass, options = pool.hass, {"preferred_format": "wav"} | options
    media = tts.generate_media_source_id(hass, "Hello", pool.entity_id, language, options, True)
    _, audio = await tts.async_get_media_source_audio(hass, media)
    await hass.async_block_till_done(wait_background_tasks=True)
    return audio.removeprefix(WAV_HEADER).decode()


async def test_each_member_gets_its_own_defaults_and_a_voice_that_it_knows(hass):
    members = [
        speaker("a", BROKEN, voices=("amy", "ann"), speed=1),
        speaker("b", BROKEN, voices=("bea", "bob"), pitch=5),
        speaker("c", BROKEN, voice="unlisted"),
        speaker("d", voices=("dan",)),
    ]
    pool = await pool_of(
        hass, *members, limits=[{"voice": "amy"}, {"voice": "bob"}], early_start=False
    )
    await speak(pool, voice="ann", speed=2)
    assert [member.asked[0].options for member in members] == [
        {"voice": "ann", "speed": 2},
        {"voice": "bob", "pitch": 5},
        {"voice": "unlisted"},
        {"voice": "dan"},
    ]
    await speak(pool, voice="cloned")
    assert [voices_asked_of(member)[1] for member in members] == ["amy", "bob", "cloned", "dan"]


async def test_languages_and_voices_are_those_of_the_members(hass):
    german = Speaker("b", voices=("amy", "bernd"), _attr_supported_languages=["de_DE", "en-GB"])
    pool = await pool_of(hass, english := Speaker("a", voices=("amy",)), german)
    engine = tts.get_engine_instance(hass, pool.entity_id)
    assert (pool.state.name, engine.default_language) == ("Pool", "en-US")
    assert engine.async_get_supported_voices("en-US") == [
        tts.Voice("amy", "amy (a, b)"),
        tts.Voice("bernd", "bernd (b)"),
    ]
    assert engine.async_get_supported_voices("fr") is None
    assert (await speak(pool, "Hallo", "de_DE"), english.asked) == (WAV_HEADER + b"b", [])


async def test_with_no_language_given_it_follows_the_homes(hass):
    first = Speaker(
        "a", _attr_default_language="de-CH", _attr_supported_languages=["en", "de-DE", "de-CH"]
    )
    second = Speaker("b", _attr_supported_languages=["en-US", "fr-CA", "fr-FR"])
    pool = await pool_of(hass, first, second)
    for language in ("de", "en", "fr", "ja"):
        await hass.config.async_update(language=language)
        await hass.async_block_till_done()
        await speak(pool)
    assert [request.language for request in first.asked] == ["de-CH", "en", "de-CH"]
    assert [request.language for request in second.asked] == ["fr-FR"]


async def test_a_voice_goes_first_to_its_owner_if_that_is_healthy_and_no_standby(hass):
    owner = speaker("b", says("b"), BUSY, voices=("bob",))
    members = speaker("a", voices=("amy",)), owner, speaker("c", voices=("cy",))
    pool = await pool_of(hass, *members, limits=[{}, {}, {"standby": True}])
    heard = [(await speak(pool, voice=voice))[-1:] for voice in ("bob", "cy", "bob", "bob")]
    assert (heard, len(owner.asked)) == ([b"b", b"a", b"a", b"a"], 2)


@pytest.mark.parametrize(
    ("steps", "limits", "asked", "failures"),
    [
        ((NO_SUCH_VOICE, says("a")), {}, ["nova", "own"], []),
        ((NO_SUCH_VOICE,), {}, ["nova", "own"], ["unsupported"]),
        ((BUSY,), {}, ["nova"], ["capacity"]),
        ((NO_SUCH_VOICE,), {"daily_limit": 1, "hard_limit": True}, ["nova"], ["unsupported"]),
    ],
    ids=["then speaks", "twice", "for another reason", "at its hard limit"],
)
async def test_a_member_that_refuses_a_voice_that_it_does_not_list_is_asked_once_more(
    hass, steps, limits, asked, failures
):
    first = speaker("a", *steps, voice="own")
    pool = await pool_of(hass, first, Speaker("b"), limits=[limits])
    assert await announce(pool, voice="nova") == ("b" if failures else "a")
    assert (voices_asked_of(first), kinds(pool)) == (asked, failures)
    assert pool.about(first)["requests_today"] == len(asked)


async def test_having_nothing_to_say_is_no_refusal_of_a_voice(hass):
    pool = await pool_of(hass, member := speaker("a", READ_ALL, voice="own"))
    assert (await speak(pool, "…", voice="nova"), voices_asked_of(member)) == (b"", ["nova"])


async def test_only_the_first_choices_speech_is_cached_also_across_a_restart(boot, tmp_path):
    members = Speaker("a", BROKEN, says("a"), BROKEN), Speaker("b")
    async with boot(*members) as (hass, _):
        pool = await pool_of(hass, *members)
        assert (await announce(pool), list(tmp_path.rglob("*.wav"))) == ("b", [])
        assert [await announce(pool) for _ in range(2)] == ["a", "a"]

    async with boot(Speaker("b")) as (hass, _):
        assert await announce(pool_named(hass, "Pool")) == "a"


async def test_the_first_choice_depends_on_the_language_and_the_voice(hass):
    second = Speaker("b", voices=("bob",), _attr_supported_languages=["en-US", "de"])
    pool = await pool_of(hass, Speaker("standby"), Speaker("a"), second, limits=[{"standby": True}])
    for _ in range(2):
        heard = [
            await announce(pool, "de"),
            await announce(pool, voice="bob"),
            await announce(pool),
        ]
        assert (heard, len(second.asked)) == (["b", "b", "a"], 2)


@pytest.mark.parametrize(("first", "heard"), [(says("a"), "aaa"), (BROKEN, "bbb")])
async def test_under_rotation_any_member_that_was_asked_first_is_a_first_choice(hass, first, heard):
    members = Speaker("a", first), Speaker("b")
    pool = await pool_of(hass, *members, strategy="round_robin")
    assert "".join([await announce(pool) for _ in range(3)]) == heard
    assert [len(member.asked) for member in members] == [1, 2 * (first is BROKEN)]


async def test_the_cache_does_not_play_a_voice_that_was_changed(hass):
    pool = await pool_of(hass, member := speaker("a", voice="amy"))
    await announce(pool)
    await member.async_remove()
    member = await speaker("a", voice="ann").join(hass)
    await announce(pool)

    dialogs = hass.config_entries.options
    dialog = await dialogs.async_init(pool.entry.entry_id)
    for page in ({"next_step_id": "limits"}, {"member_1": {"voice": "ava"}}):
        await dialogs.async_configure(dialog["flow_id"], page)
    await hass.async_block_till_done()
    for _ in range(2):
        await announce(pool)
    assert voices_asked_of(member) == ["ann", "ava"]


async def test_nor_one_that_was_changed_without_a_reload(hass):
    pool = await pool_of(hass, member := speaker("a", voice="amy"))
    await announce(pool)
    member._attr_default_options = {"voice": "ann"}
    await announce(pool)
    assert voices_asked_of(member) == ["amy", "ann"]
