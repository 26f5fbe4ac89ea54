import secrets
from dataclasses import replace

import anthropic
import openai
import pytest

from bench.app import serving
from engine.backend import Backend
from engine.visitors import Visitors

from ..helpers import loaded


@pytest.fixture(scope="package")
def served(tiny_folder):
    visitors = Visitors(loaded(Backend(str(tiny_folder), store_mb=64)))
    visitors.backend.runner.runner = replace(visitors.backend.runner.runner, stop_tokens=frozenset())
    with serving(visitors) as url:
        yield visitors, url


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
