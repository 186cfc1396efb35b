import pytest

from custom_components.ai_pool.compat.agents import takes_tools_from_chat_log
from tests.calls.common import OwnPromptAgent
from tools.stubs import Agent, OpaqueAgent


class HandsOverItsTools(OpaqueAgent):
    _async_handle_message = OwnPromptAgent._async_handle_message


class KeepsItsTools(OpaqueAgent):
    def prepare(self, api, chat_log):
        self.llm_api = api or chat_log.llm_api


@pytest.mark.parametrize(
    ("agent", "expected"),
    [(Agent, True), (HandsOverItsTools, True), (KeepsItsTools, False), (OpaqueAgent, False)],
)
def test_an_agents_code_tells_whether_its_tools_run_through_the_chat_log(agent, expected):
    assert takes_tools_from_chat_log(agent) is expected
