"""A plan as the usage object of each API."""

from typing import Any

from .ledger import Plan

ONE_HOUR = 3600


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
