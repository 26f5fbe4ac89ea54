"""The one error that is meant for the user."""


class Refusal(Exception):
    """Something that cannot be done. The message gives the reason, and is shown as it is."""
