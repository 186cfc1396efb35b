"""Pools of the real Gemini, OpenAI, Ollama and Wyoming integrations, talking to stand-ins."""

import asyncio
from base64 import b64encode

import pytest

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
from tools.callers import RECORDING, Voice, converse, generate, speak, speech, transcribe
from tools.pools import make_pool
from tools.providers import GEMINI, OLLAMA, OPENAI, WYOMING
from tools.standins import Reply
from tools.standins.script import PCM

from .calls.common import kinds, run
from .common import ask, ask_often, until

MODELS = [GEMINI, OPENAI, OLLAMA]
STATUSES = {
    "quota": "exhausted",
    "capacity": "cooling",
    "transient": "healthy",
    "auth": "disabled",
    "unsupported": "healthy",
}


async def pool_of(hass, platform, *accounts, **options):
    return await make_pool(hass, *(account.entities[platform] for account in accounts), **options)


@pytest.mark.parametrize(
    ("domain", "platform"),
    [
        (domain, platform)
        for domain in (GEMINI, OPENAI, OLLAMA)
        for platform in ("ai_task", "conversation")
    ]
    + [(domain, platform) for domain in (GEMINI, OPENAI) for platform in ("stt", "tts")],
)
async def test_each_refusal_has_its_kind_and_its_consequence(hass, providers, domain, platform):
    accounts = [await providers.add(domain, name, [platform]) for name in [*STATUSES, "spare"]]
    for account, kind in zip(accounts, STATUSES, strict=False):
        account.script.script(Reply(refusal=kind))
    pool = await pool_of(hass, platform, *accounts)

    await (speak(pool) if platform == "tts" else ask(pool))
    await hass.async_block_till_done()

    assert kinds(pool) == list(STATUSES)
    assert pool.statuses() == [*STATUSES.values(), "healthy"]
    assert pool.state.attributes["last_member"] == accounts[-1].entities[platform]
    assert {event["model"] for event in pool.failovers} == {"stand-in"}


@pytest.mark.parametrize("domain", MODELS)
async def test_a_cut_answer_is_transient(hass, providers, domain):
    cut, spare = [await providers.add(domain, name, ["conversation"]) for name in ("cut", "spare")]
    cut.script.script(Reply(cut=True))
    pool = await pool_of(hass, "conversation", cut, spare)
    assert (await ask(pool), pool.failovers[0]["kind"]) == ("Hello from spare", "transient")


@pytest.mark.parametrize("domain", MODELS)
async def test_one_provider_words_what_another_did_and_every_round_counts(
    hass, providers, home, domain
):
    first = await providers.add(OLLAMA, "first", ["conversation"], llm_hass_api=["home"])
    second = await providers.add(domain, "second", ["conversation"], llm_hass_api=["home"])
    feed = Reply(tool=("feed", {}))
    first.script.script(feed, Reply(refusal="quota"))
    second.script.script(feed, Reply(text="Fed."))
    pool = await pool_of(hass, "conversation", first, second)

    turn = await converse(pool)
    assert (speech(turn), speech(await converse(pool, "Thanks", turn))) == ("Fed.", "Fed.")
    await hass.async_block_till_done()
    assert home.done == ["feed"]
    assert all("42 grams" in str(request) for request in second.script.requests)
    for account in (first, second):
        about = pool.about(account.entities["conversation"])
        assert about["requests_today"] == len(account.script.requests)
    tokens = about["input_tokens_today"], about["output_tokens_today"]
    assert tokens == ((300, 21) if domain == GEMINI else (None, None))


@pytest.mark.parametrize("domain", [GEMINI, OPENAI, WYOMING])
async def test_after_silence_only_a_local_member_is_asked(hass, providers, domain):
    quiet = await providers.add(domain, "quiet", ["stt"])
    cloud, local = (
        await providers.add(OPENAI, "cloud", ["stt"]),
        await providers.add(WYOMING, "local"),
    )
    quiet.script.script(Reply(text=""))
    pool = await pool_of(hass, "stt", quiet, cloud, local)

    assert (await transcribe(pool)).text == "Hello from local"
    assert (cloud.script.requests, local.script.requests, pool.failovers) == ([], [RECORDING], [])


@pytest.mark.parametrize("domain", MODELS)
async def test_no_request_is_left_open(hass, providers, domain):
    silent = await providers.add(domain, "silent", ["conversation"])
    silent.script.script(Reply(silent=True))
    pool = await pool_of(hass, "conversation", silent)

    def unload(_call):
        hass.async_create_task(hass.config_entries.async_unload(pool.entry.entry_id))

    for end in (asyncio.Task.cancel, unload):
        call = asyncio.create_task(ask(pool))
        await until(lambda: silent.script.open_requests)
        end(call)
        await until(lambda: not silent.script.open_requests)
    assert await call is None


async def test_a_pipeline_with_every_first_member_dead_turns_the_light_on_once(hass, providers):
    assert await async_setup_component(
        hass, "input_boolean", {"input_boolean": {"light": {"name": "Light"}}}
    )
    async_expose_entity(hass, "conversation", "input_boolean.light", True)
    switched = []
    hass.bus.async_listen(
        "call_service", callback(lambda event: switched.append(event.data["domain"]))
    )
    box, spare = [await providers.add(WYOMING, name) for name in ("box", "spare")]
    llama, gemini = [
        await providers.add(domain, domain, ["conversation"], llm_hass_api=["assist"])
        for domain in (OLLAMA, GEMINI)
    ]
    for dead in (box, llama):
        dead.script.script(Reply(silent=True))
    spare.script.script(Reply(text="Let there be light"))
    gemini.script.script(
        Reply(tool=("intent__HassTurnOn", {"name": "Light"})), Reply(text="It is on.")
    )
    voice = Voice(
        hass,
        ears=await pool_of(hass, "stt", box, spare, timeout=2),
        agent=await pool_of(hass, "conversation", llama, gemini, timeout=2),
        mouth=await pool_of(hass, "tts", box, spare, timeout=2),
    )

    assert (await voice.run(RECORDING)).endswith(PCM)

    assert (hass.states.get("input_boolean.light").state, switched.count("input_boolean")) == (
        "on",
        1,
    )
    assert spare.script.requests[-1]["text"] == "It is on."
    assert (len(box.script.requests), len(llama.script.requests)) == (2, 1)


async def test_an_error_never_quotes_the_key_or_the_text(hass, providers):
    account = await providers.add(OPENAI, "open-sesame", ["tts"])
    entity = hass.data["tts"].get_entity(account.entities["tts"])

    async def refuse(message, *args, **kwargs):
        raise HomeAssistantError(f"Key open_sesame may not say '{message}'")

    entity.async_get_tts_audio = refuse
    pool = await pool_of(hass, "tts", account)
    await ask(pool)
    assert pool.about(entity)["last_error"] == "Key [hidden] may not say […]"


@pytest.mark.parametrize("domain", MODELS)
@pytest.mark.parametrize("platform", ["ai_task", "conversation"])
async def test_thinking_alone_is_no_answer(hass, providers, domain, platform):
    blank, spare = [await providers.add(domain, name, [platform]) for name in ("blank", "spare")]
    blank.script.script(Reply(text="", thinking="Let me see"))
    pool = await pool_of(hass, platform, blank, spare)
    assert (await ask(pool), kinds(pool)) == ("Hello from spare", ["unsupported"])


@pytest.mark.parametrize("domain", MODELS)
@pytest.mark.parametrize(
    ("tool", "answer", "failures"),
    [("feed", "", []), ("look", "Hello from spare", ["unsupported"])],
)
async def test_silence_after_a_tool_is_an_answer_if_that_acted(
    hass, providers, home, domain, tool, answer, failures
):
    quiet, spare = [
        await providers.add(domain, name, ["conversation"], llm_hass_api=["home"])
        for name in ("quiet", "spare")
    ]
    quiet.script.script(Reply(tool=(tool, {})), Reply(text=""))
    pool = await pool_of(hass, "conversation", quiet, spare)
    assert (await ask(pool), kinds(pool)) == (answer, failures)
    assert pool.about(quiet.entities["conversation"])["requests_today"] == len(
        quiet.script.requests
    )


@pytest.mark.parametrize("domain", MODELS)
async def test_prose_is_not_structured_data(hass, providers, domain):
    chatty, spare = [await providers.add(domain, name, ["ai_task"]) for name in ("chatty", "spare")]
    chatty.script.script(Reply(text="I count three cats."))
    spare.script.script(Reply(text='{"cats": "3"}'))
    pool = await pool_of(hass, "ai_task", chatty, spare)
    assert await generate(pool, structure={"cats": {"selector": {"number": {}}}}) == {"cats": 3}
    assert kinds(pool) == ["unsupported"]


@pytest.mark.parametrize("domain", [GEMINI, OPENAI])
async def test_sealed_reasoning_goes_back_only_to_its_maker(hass, providers, home, domain):
    maker, other = [
        await providers.add(domain, name, ["conversation"], llm_hass_api=["home"])
        for name in ("maker", "other")
    ]
    look = Reply(tool=("look", {}), thinking="Let me see", sealed="sealed-up")
    maker.script.script(look, Reply(), Reply(refusal="unsupported"))
    pool = await pool_of(hass, "conversation", maker, other)
    await converse(pool, "And now", await converse(pool))

    seal = "sealed-up" if domain == OPENAI else b64encode(b"sealed-up").decode()
    to_maker, to_other = (str(account.script.requests[-1]) for account in (maker, other))
    assert (seal in to_maker, seal in to_other, "42 grams" in to_other) == (True, False, True)


@pytest.mark.parametrize("domain", MODELS)
async def test_a_stalled_answer_is_taken_over_and_its_request_closed(hass, providers, domain):
    slow, spare = [
        await providers.add(domain, name, ["conversation"]) for name in ("slow", "spare")
    ]
    slow.script.script(Reply(text="Half whole", stall=True))
    assert await async_setup_component(hass, "assist_pipeline", {})
    # However slow this computer is, the spare cannot start before the first words.
    hass.states.async_set(begun := "input_boolean.begun", "off")
    limits = [{}, {"only_when": begun}]
    voice = Voice(
        hass, agent=await pool_of(hass, "conversation", slow, spare, limits=limits, timeout=4)
    )
    await voice.run(on_words=lambda: hass.states.async_set(begun, "on"))
    assert voice.streamed == "Half …\nHello from spare"
    await until(lambda: not slow.script.open_requests)


async def test_a_refused_image_leaves_the_keys_other_members_in_use(hass, providers):
    gemini = await providers.add(
        GEMINI, "gemini", ["ai_task", "conversation"], model="gemini-flash-image"
    )
    tasks, voice = [await pool_of(hass, name, gemini) for name in ("ai_task", "conversation")]
    gemini.script.script(Reply(refusal="quota"), Reply())
    with pytest.raises(HomeAssistantError, match="quota"):
        await run(tasks, "generate_image", instructions="A cat")
    await hass.async_block_till_done()
    assert (tasks.statuses(), voice.statuses()) == (["healthy"], ["healthy"])


async def test_a_phrase_that_speech_to_phrase_does_not_know_passes_a_whisper_that_is_down(
    hass, providers
):
    phrases, whisper = [
        await providers.add(WYOMING, name) for name in ("speech-to-phrase", "whisper")
    ]
    cloud = await providers.add(OPENAI, "cloud", ["stt"])
    phrases.script.script(Reply(text=""))
    pool = await pool_of(hass, "stt", phrases, whisper, cloud)
    await whisper.server.stop()
    assert await ask_often(pool, 4) == ["Hello from cloud"] * 4
    assert pool.failures(phrases.entities["stt"]) == {}

    await whisper.server.start()
    whisper.script.script(Reply(text=""))
    in_turn = await pool_of(hass, "stt", phrases, whisper, cloud, early_start=False)
    assert (await ask(in_turn), len(cloud.script.requests)) == ("", 4)


async def test_wyoming_declines_or_acts_and_its_intent_stays_in_the_history(hass, providers):
    assert await async_setup_component(hass, "intent", {})
    agent = await providers.add(WYOMING, "agent", ["conversation"])
    model = await providers.add(OLLAMA, "model", ["conversation"])
    agent.script.script(
        Reply(tool=("HassNevermind", {})), Reply(tool=("NoSuchIntent", {})), Reply(declines=True)
    )
    pool = await pool_of(hass, "conversation", agent, model)

    turn = await converse(pool)
    assert (await converse(pool, "Next", turn)).response.error_code == "failed_to_handle"
    assert speech(await converse(pool, "Next", turn)) == "Hello from model"
    (request,) = model.script.requests
    assert [message["role"] for message in request["messages"][1:4]] == [
        "user",
        "assistant",
        "tool",
    ]
    assert ("HassNevermind" in str(request), pool.failovers) == (True, [])
