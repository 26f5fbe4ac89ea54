"""Each provider's caching rules and prices. Pure Python: no tensors, no clock."""

from .base import Rules
from .ledger import Entry, Ledger, Lookup, Plan
from .presets import PRESETS, every_rule_set, in_terms_of, row_heading, rule_set, rules_for
from .prices import Cost, Prices

__all__ = [
    "PRESETS",
    "Cost",
    "Entry",
    "Ledger",
    "Lookup",
    "Plan",
    "Prices",
    "Rules",
    "every_rule_set",
    "in_terms_of",
    "row_heading",
    "rule_set",
    "rules_for",
]
