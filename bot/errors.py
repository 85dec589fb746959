"""Errors that are shown to people as they are, with no traceback."""


class UserError(Exception):
    """Something that a person can put right. The message says what was wrong and what to do."""


class RefusedError(UserError):
    """A command that the meeting, as it stands, does not allow."""
