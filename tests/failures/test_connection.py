"""What happened to the connection."""

import asyncio
import errno
from itertools import pairwise
import socket
import ssl
from types import SimpleNamespace

import aiohttp
import httpx
import ollama
import openai
import pytest

from .common import refusal, verdict

REQUEST = httpx.Request("POST", "http://box.invalid")
HOST = SimpleNamespace(host="box.invalid", port=443, ssl=True, is_ssl=True)


def caused(*errors):
    for error, cause in pairwise(errors):
        error.__cause__ = cause
    return errors[0]


def what_happened(result):
    names = ("never_connected", "timed_out", "lost_connection")
    return [name for name in names if getattr(result, name)]


CASES = {
    "never_connected": [
        ConnectionRefusedError(),
        socket.gaierror(-2, "no"),
        OSError(errno.EHOSTUNREACH, "no"),
        TimeoutError(errno.ETIMEDOUT, "Connect call failed"),
        caused(aiohttp.ClientConnectorError(HOST, OSError()), ConnectionResetError()),
        caused(aiohttp.ConnectionTimeoutError(), TimeoutError(), asyncio.CancelledError()),
        caused(openai.APIConnectionError(request=REQUEST), httpx.ConnectError(""), ssl.SSLError()),
        caused(openai.APITimeoutError(REQUEST), httpx.ConnectTimeout(""), TimeoutError()),
        httpx.PoolTimeout(""),
        ConnectionError("Failed to connect to Ollama."),
        "Cannot connect to host box:443 ssl:default [Connection reset by peer]",
        "Sorry, I timed out while connecting",
        "Connection timeout to host box",
        "[Errno -3] Temporary failure in name resolution",
        "The server is unreachable",
    ],
    "timed_out": [
        caused(TimeoutError(), asyncio.CancelledError()),
        caused(RuntimeError("Cannot connect"), TimeoutError()),
        caused(openai.APITimeoutError(REQUEST), httpx.ReadTimeout("")),
        aiohttp.SocketTimeoutError(),
        refusal(408, "no"),
        refusal(504, "no"),
        "Error code: 504",
        "Sorry, the request timed out. Check your connection",
        "Timeout",
        "The workflow took too long",
        "Failed to reach box: Read timed out",
    ],
    "lost_connection": [
        aiohttp.ServerDisconnectedError(),
        caused(RuntimeError("Cannot connect"), httpx.RemoteProtocolError("")),
        caused(httpx.ReadError(""), OSError(errno.EHOSTUNREACH, "no")),
        caused(aiohttp.ClientConnectorError(HOST, OSError()), aiohttp.ServerDisconnectedError()),
        BrokenPipeError(),
        "Unexpected disconnection from TTS client",
        "Connection lost",
        "The connection to the server was closed",
    ],
}


def as_error(case):
    return RuntimeError(case) if isinstance(case, str) else case


@pytest.mark.parametrize(
    ("name", "case"), [(name, case) for name, cases in CASES.items() for case in cases]
)
def test_a_failed_connection(name, case):
    result = verdict(as_error(case))
    assert (what_happened(result), result.kind) == ([name], "transient")


@pytest.mark.parametrize(
    "case",
    [
        refusal(502, "Cannot connect to the model: connection refused"),
        refusal(400, "Invalid timeout"),
        ollama.ResponseError("dial tcp: connection refused"),
        openai.APIConnectionError(request=REQUEST),
        "Error code: 503 - connection refused",
        "The timeout setting is deprecated",
        "Using timeout=30",
        "This voice is deprecated",
        "The server sent status 500",
        "Connection closed normally",
    ],
)
def test_nothing_is_known_about_the_connection(case):
    assert what_happened(verdict(as_error(case))) == []


@pytest.mark.parametrize("words", ["connection refused", "it timed out", "the connection was lost"])
def test_the_callers_words_say_nothing_about_the_connection(words):
    error = RuntimeError(f"Cannot read {words} aloud")
    assert what_happened(verdict(error))
    assert what_happened(verdict(error, words)) == what_happened(verdict(error, "", words)) == []
