"""Errors that are shown to people as they are, with no traceback."""


class UserError(Exception):
    """Something that a person can fix. The message says what was wrong and what to do."""


class RefusedError(UserError):
    """A command that the meeting's current state does not allow."""


class ForbiddenError(UserError):
    """The person may not do this."""


class NotFoundError(UserError):
    """What the person named is not stored, or not theirs to see."""


class ServiceError(Exception):
    """A call to another service failed. The message is ours, and says how."""
