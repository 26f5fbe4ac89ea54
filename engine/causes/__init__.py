"""Why a request hit or missed."""

from .diagnose import Attempt, Cause, diagnose
from .wording import describe

__all__ = ["Attempt", "Cause", "describe", "diagnose"]
