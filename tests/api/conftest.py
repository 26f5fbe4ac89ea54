import secrets
from dataclasses import replace

import anthropic
import openai
import pytest

from bench.app import free_port
from engine.backend import Backend
from engine.visitors import Visitors
from engine.web.server import launch

from ..helpers import loaded


@pytest.fixture(scope="package")
def served(tiny_folder):
    """A real server in this process, so that a test can look into the store behind it."""
    visitors = Visitors(loaded(Backend(str(tiny_folder), store_mb=64)))
    visitors.backend.runner.runner = replace(visitors.backend.runner.runner, stop_tokens=frozenset())
    visitors.scheduler.start(lambda: None)
    page, address = launch(visitors, "127.0.0.1", free_port())
    yield visitors, address.rstrip("/")
    page.close()


@pytest.fixture
def key():
    return secrets.token_hex()


@pytest.fixture
def visitor(served, key):
    return served[0].get(key)


@pytest.fixture
def claude(served, key):
    return anthropic.Anthropic(base_url=served[1], api_key=key, max_retries=0)


@pytest.fixture
def gpt(served, key):
    return openai.OpenAI(base_url=f"{served[1]}/v1", api_key=key, max_retries=0)
