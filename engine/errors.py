"""The errors that are meant for the user."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class Refusal(Exception):
    """Something that cannot be done. The message gives the reason, and is shown as it is."""


class Busy(Refusal):
    """It may work in a moment."""


def first_problem(invalid: "ValidationError", whole: str = "") -> str:
    """The field and its fault. `whole` names a value that is wrong as a whole."""
    first = invalid.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or whole}: {first['msg']}."
