"""Errors that are shown to people as they are, with no traceback."""


class Mistake(Exception):
    """Something that a person can put right. The message says what was wrong and what to do."""


class Refused(Mistake):
    """A command that the meeting, as it stands, does not allow."""
