"""The errors that are meant for the user."""


class Refusal(Exception):
    """Something that cannot be done. The message gives the reason, and is shown as it is."""


class Busy(Refusal):
    """It may work in a moment."""
