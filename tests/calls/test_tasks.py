import pytest

from homeassistant.components.ai_task import AITaskEntityFeature as Feature
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from tests.common import BROKEN, ask, needs_evaluation, pool_of, restart
from tools.callers import generate
from tools.stubs import SILENT, Tasker

from .common import able, run


async def test_attachments_go_only_to_a_member_that_takes_them(hass, tmp_path):
    (tmp_path / "door.png").write_bytes(b"door")
    blind, sighted = Tasker("a"), able("b", Feature.GENERATE_DATA | Feature.SUPPORT_ATTACHMENTS)
    pool = await pool_of(hass, blind, sighted)
    picture = {
        "media_content_id": "media-source://media_source/local/door.png",
        "media_content_type": "image/png",
    }
    assert await generate(pool, attachments=[picture]) == "b"
    assert [content.role for content in sighted.history] == ["system", "user"]
    assert sighted.history[1].attachments[0].path.name == "door.png"
    assert pool.about(blind)["requests_today"] == 0


async def test_the_deadline_covers_the_whole_attempt(clock, hass):
    pool = await pool_of(hass, Tasker("a", ("and ", 50) * 5), Tasker("b"))
    assert await clock.time(ask(pool)) == ("b", 120)


async def test_an_image_gets_the_whole_deadline(clock, hass):
    image = Feature.GENERATE_IMAGE
    pool = await pool_of(hass, Tasker("a"), able("b", image, SILENT), able("c", image, BROKEN))
    with pytest.raises(HomeAssistantError, match=r"b \(transient\), c \(transient\)"):
        await clock.time(run(pool, "generate_image", instructions="A cat"))
    assert pool.failovers[0]["message"] == "No answer within the deadline of 120 s"


async def test_an_image_is_saved_once(hass, tmp_path):
    pool = await pool_of(hass, Tasker("a"), able("painter", Feature.GENERATE_IMAGE))
    await run(pool, "generate_image", instructions="A cat")
    assert [path.read_bytes() for path in tmp_path.rglob("*.png")] == [b"painter"]


@needs_evaluation
async def test_evaluation_is_routed_with_its_callers_context_and_words_hidden(hass):
    echo = HomeAssistantError("Cannot judge 21 degrees indoors")
    judge = able("b", Feature.EVALUATE, "yes", echo)
    pool = await pool_of(hass, Tasker("a"), judge)
    task = {
        "state": "21 degrees indoors",
        "questions": {"q": {"type": "noul", "instructions": "Warm?"}},
    }

    verdict = await run(pool, "evaluate", context := Context(), **task)
    assert verdict["answers"]["q"]["noul"] == 0.75
    assert hass.states.get(judge.entity_id).context is context

    with pytest.raises(HomeAssistantError):
        await run(pool, "evaluate", **task)
    await hass.async_block_till_done()
    assert pool.about(judge)["last_error"] == "Cannot judge […]"


async def test_features_follow_late_members_and_outlast_unloaded_ones(hass):
    painter = await able("b", 0).join(hass)
    await painter.async_remove()
    pool = await pool_of(hass, Tasker("a"), painter.entity_id)
    assert pool.state.attributes["supported_features"] == Feature.GENERATE_DATA

    painter = await able("b", Feature.GENERATE_IMAGE | 1024).join(hass)
    await painter.async_remove()
    await restart(pool)
    offered = Feature.GENERATE_DATA | Feature.GENERATE_IMAGE
    assert pool.state.attributes["supported_features"] == offered
