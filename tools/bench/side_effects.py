"""What a pool does to a stream, and to the recorder's database."""

import asyncio
from collections.abc import AsyncGenerator
from statistics import median
import time
from typing import Any

from sqlalchemy import func, select

from homeassistant.components import recorder
from homeassistant.components.recorder.db_schema import StateAttributes, States
from homeassistant.core import HomeAssistant
from homeassistant.helpers.recorder import session_scope

from ..callers import Voice, audio_stream, generate, transcribe
from ..house import open_house
from ..pools import make_pool
from ..report import table
from ..stubs import READ, WAV_HEADER, Agent, Listener, Speaker, Tasker

PIECES, PAUSE = 100, 0.01
STATE_ROWS = {"priority": 2, "round_robin": 3}
"""What a pool may add to a call: its time of last use, the calls sensor, and a new `last_member`.

It may add no attribute row. `round_robin` is the default for AI tasks.
"""


class _Relay:
    """Times each piece of a stream from one side of a member or pool to the other."""

    def __init__(self) -> None:
        self.sent: list[float] = []
        self.lags: list[float] = []

    def send(self) -> None:
        self.sent.append(time.perf_counter())

    def receive(self) -> None:
        self.lags.append(time.perf_counter() - self.sent[len(self.lags)])

    async def words(self, target: Any, member: Agent) -> None:
        member.script((PAUSE, self.send, "word ") * PIECES)
        await Voice(target.hass, agent=target).run(on_words=self.receive)

    async def audio_out(self, target: Any, member: Speaker) -> None:
        member.script((PAUSE, self.send, WAV_HEADER + b"audio") * PIECES)
        async for _ in audio_stream(target, "Good morning"):
            self.receive()

    async def audio_in(self, target: Any, member: Listener) -> None:
        async def microphone() -> AsyncGenerator[bytes]:
            for _ in range(PIECES):
                await asyncio.sleep(PAUSE)
                self.send()
                yield bytes(640)

        member.script((*(READ, self.receive) * PIECES, "Heard"))
        await transcribe(target, microphone())


async def streaming() -> bool:
    rows, met = [], True
    async with open_house() as hass:
        for name, cls, run in (
            ("A word, to the pipeline", Agent, _Relay.words),
            ("An audio chunk, to the stt member", Listener, _Relay.audio_in),
            ("An audio chunk, from the tts member", Speaker, _Relay.audio_out),
        ):
            member, direct, pooled = await cls("member").join(hass), _Relay(), _Relay()
            await run(direct, member, member)
            await run(pooled, await make_pool(hass, member), member)
            met &= len(pooled.lags) == PIECES and max(pooled.lags) < PAUSE
            rows.append([name, *(f"{median(r.lags) * 1000:.3f} ms" for r in (direct, pooled))])
    table(["Median delay", "Direct", "Through a pool"], rows)
    return met


async def _rows(hass: HomeAssistant) -> list[int]:
    def count() -> list[int]:
        with session_scope(hass=hass, read_only=True) as session:
            return [
                session.scalar(select(func.count()).select_from(t))
                for t in (States, StateAttributes)
            ]

    await hass.async_block_till_done()
    await recorder.get_instance(hass).async_block_till_done()
    return await recorder.get_instance(hass).async_add_executor_job(count)


async def recorder_rows() -> bool:
    calls, rows = 120, []
    async with open_house(
        components=["recorder"], config={"recorder": {"commit_interval": 0}}
    ) as hass:
        members = [await Tasker(f"m{n}", (0.002, "Done")).join(hass) for n in range(12)]
        for strategy in (None, *STATE_ROWS):
            target = await make_pool(hass, *members, strategy=strategy) if strategy else members[0]
            for _ in members:
                await generate(target)
            before = await _rows(hass)
            for _ in range(calls):
                await generate(target)
            after = await _rows(hass)
            per_call = [(new - old) / calls for new, old in zip(after, before, strict=True)]
            rows.append([strategy or "no pool", *per_call])
            if strategy:
                await hass.config_entries.async_remove(target.entry.entry_id)
    table(["Rows per call", "States", "Attributes"], rows)
    (_, own_states, own_attributes), *pooled = rows
    return all(
        states - own_states <= STATE_ROWS[strategy] and attributes <= own_attributes
        for strategy, states, attributes in pooled
    )
