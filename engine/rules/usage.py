"""A plan as the usage object of each API, and back."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from ..errors import Refusal
from .ledger import Plan

ONE_HOUR = 3600
Count = Annotated[int, Field(ge=0)] | None


def messages_usage(plan: Plan, output_tokens: int) -> dict[str, Any]:
    hour = plan.writes.get(ONE_HOUR, 0)
    return {
        "input_tokens": plan.uncached,  # unlike other providers', this leaves out the cached tokens
        "cache_creation_input_tokens": plan.written,
        "cache_read_input_tokens": plan.read,
        "cache_creation": {"ephemeral_5m_input_tokens": plan.written - hour, "ephemeral_1h_input_tokens": hour},
        "output_tokens": output_tokens,
    }


def chat_usage(plan: Plan, output_tokens: int, bills_writes: bool) -> dict[str, Any]:
    writes = {"cache_write_tokens": plan.written} if bills_writes else {}
    return {
        "prompt_tokens": plan.total,
        "completion_tokens": output_tokens,
        "total_tokens": plan.total + output_tokens,
        "prompt_tokens_details": {"cached_tokens": plan.read, **writes},
    }


def gemini_usage(plan: Plan, output_tokens: int) -> dict[str, Any]:
    return {
        "promptTokenCount": plan.total,
        "cachedContentTokenCount": plan.read + plan.read_back,
        "candidatesTokenCount": output_tokens,
        "totalTokenCount": plan.total + output_tokens,
    }


class _Details(BaseModel):
    cached_tokens: Count = None
    cache_write_tokens: Count = None
    cache_write_tokens_details: dict[str, Count] | None = None


class _Usage(BaseModel):
    """The fields of all four APIs."""

    input_tokens: Count = None
    cache_read_input_tokens: Count = None
    cache_creation_input_tokens: Count = None
    cache_creation: dict[str, Count] | None = None
    input_tokens_details: _Details | None = None
    prompt_tokens: Count = None
    prompt_tokens_details: _Details | None = None
    prompt_token_count: Count = Field(None, alias="promptTokenCount")
    cached_content_token_count: Count = Field(None, alias="cachedContentTokenCount")


def plan_of_usage(response: dict[str, Any]) -> Plan | None:
    """What a logged response says that its request read and wrote."""
    found = response.get("usage") or response.get("usageMetadata") or response.get("usage_metadata") or response
    usage = _Usage.model_validate(found, by_name=True)
    writes: dict[float, int]
    if usage.prompt_token_count:
        total, read, writes = usage.prompt_token_count, usage.cached_content_token_count or 0, {}
    elif usage.prompt_tokens or usage.input_tokens_details:
        details = usage.prompt_tokens_details or usage.input_tokens_details or _Details()
        long = (details.cache_write_tokens_details or {}).get("ttl_12h_tokens") or 0
        total, read = usage.prompt_tokens or usage.input_tokens or 0, details.cached_tokens or 0
        writes = {1800: (details.cache_write_tokens or 0) - long, 43_200: long}
    else:
        read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
        long = (usage.cache_creation or {}).get("ephemeral_1h_input_tokens") or 0
        total, writes = (usage.input_tokens or 0) + read + written, {300: written - long, ONE_HOUR: long}
    plan = Plan(total, read, writes)
    if min(plan.uncached, *writes.values(), 0) < 0:
        raise Refusal("its usage has more cached tokens than input tokens.")
    return plan if total else None
