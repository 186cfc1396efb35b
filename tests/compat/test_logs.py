import logging

from custom_components.ai_pool.compat.logs import logged_by_this_task, start_reading_logs


def test_a_line_that_cannot_be_formatted_is_kept_and_does_not_break_its_member(monkeypatch):
    start_reading_logs()
    # The handler of the test run would raise, which Home Assistant's does not.
    monkeypatch.setattr(logging.getLogger("custom_components"), "propagate", False)
    with logged_by_this_task() as logged:
        logging.getLogger("custom_components.some_member").error("Code %d", "none")
        assert logged.line == "Code %d"
