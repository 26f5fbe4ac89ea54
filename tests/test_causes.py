import pytest

from engine.causes import describe
from engine.samples import HANDBOOK

from .helpers import EDITED, SELF_HOSTED, send


@pytest.mark.parametrize(
    ("old", "new", "cause", "words"),
    [
        ("within 30 days", "within 90 days", "text-changed", "One character changed: 3 → 9, line 1"),
        ("Now: 2027-01-02 10:15:01", "Now: 2027-01-02 10:15:07", "timestamp", "1 → 7"),
        ("Today is Monday, March 1, 2027", "Today is Tuesday, March 2, 2027", "timestamp", "date"),
        ("Hi", "Now: 10:15\nHi", "timestamp", "was added"),
        ("Trace 3f2a9c1d-0b7e-4c55-9a10-2f6d8e4b7c01", "Trace 77e0aa52-91c3-4d0f-8b2e-5c9a1f3e6d48", "random-id", "id"),
        ("Request id: req_a1b2c3d4e5", "Request id: req_a9f8e7d6c5", "random-id", "id"),
        ('Use {"a": 1, "b": {"c": 2, "d": 3}}', 'Use {"a": 1, "b": {"d": 3, "c": 2}}', "key-order", "order"),
        ('Use {"a": 1}', 'Use {"a": 2}', "text-changed", "1 → 2"),
        ("one\ntwo", "two\none", "lines-reordered", "line 1"),
        ("one\ntwo", "one\ntwo ", "whitespace", "a space was added, line 2"),
        ("one\ntwo", "one\r\ntwo", "whitespace", "a carriage return was added"),
        ("bike", "bi\u200bke", "lookalike", "U+200B zero width space was added"),
        ("a bike", "a\u00a0bike", "lookalike", "a space → U+00A0 no-break space"),
        ("cart", "c\u0430rt", "lookalike", "cyrillic small letter a"),
        ("🚲 a", "🛴 a", "text-changed", "🚲 → 🛴"),
    ],
)
def test_a_change_is_named_and_located(lab, old, new, cause, words):
    send(lab, f"{old}\n{HANDBOOK}")
    record = send(lab, f"{new}\n{HANDBOOK}")
    assert (record.cause.name, record.plan.read) == (cause, 0)
    assert words in describe(record.cause, record)[0]


def test_a_trailing_space_breaks_the_marker(lab):
    send(lab)
    assert send(lab, HANDBOOK + " ").cause.name == "whitespace"
    assert send(lab, HANDBOOK + "  ").cause.name == "whitespace"


def test_the_closest_live_request_is_the_one_compared(lab):
    send(lab)
    assert send(lab, "Quite another subject: 12345. " * 150).cause.name == "cold"
    assert send(lab, EDITED).cause.change.number == 1
    assert send(lab).cause.name == "hit"
    lab.skip(301)
    assert send(lab, "x" + HANDBOOK).cause.name == "cold"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"salt": "b"}, "tenant-changed"), ({"rules": SELF_HOSTED}, "model-changed"), ({"lifetime": None}, "no-marker")],
)
def test_the_same_text_can_still_miss(lab, change, cause):
    send(lab)
    record = send(lab, **change)
    assert (record.cause.name, record.plan.read) == (cause, 0)


def test_a_full_store_is_named(lab):
    lab.resize(16, 1600)
    send(lab, rules=SELF_HOSTED)
    send(lab, "x" + HANDBOOK, rules=SELF_HOSTED)
    record = send(lab, rules=SELF_HOSTED)
    assert record.cause.name == "evicted"
    assert 0 < record.plan.read < 500


def test_a_cleared_cache_is_cold(lab):
    send(lab)
    lab.clear()
    assert send(lab).cause.name == "cold"


def test_a_request_that_arrived_before_the_first_response_misses(lab):
    send(lab)
    assert send(lab, elapsed=1).cause.name == "parallel"
