"""What a Redis error means, and what an operator can do about it."""

from typing import NamedTuple

from redis import exceptions

from bot.storage import keys

ACL = f"~{keys.PREFIX}:* +@all -@admin"


class Diagnosis(NamedTuple):
    """A cause and its fix. Neither quotes the error, so both may be shown to anyone."""

    cause: str
    fix: str
    is_lasting: bool = False  # whether it is of no use to try again soon

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


SILENT = Diagnosis("Redis does not answer.", "Check that it runs at REDIS_URL, and can be reached.")


def diagnosis(error: BaseException) -> Diagnosis:
    """The true cause of a failed command."""
    text = str(error)
    if isinstance(error, exceptions.OutOfMemoryError) or "OOM command" in text:
        fix = "Raise its 'maxmemory', or lower 'retention' and run 'greenroom expire'."
        return Diagnosis("Redis is full, and takes no writes.", fix, is_lasting=True)
    if isinstance(error, exceptions.ReadOnlyError):
        return Diagnosis("Redis is a read-only replica.", "Point REDIS_URL at the primary.")
    if isinstance(error, exceptions.AuthenticationError):
        fix = "Correct the user and the password in REDIS_URL, percent-encoded."
        return Diagnosis("Redis refuses the user or the password.", fix)
    if isinstance(error, exceptions.NoPermissionError) or "user executing the script" in text:
        fix = f"Allow scripts and all else that Greenroom uses: ACL SETUSER NAME {ACL}"
        return Diagnosis(
            "Redis does not allow Greenroom's user a command or a key.", fix, is_lasting=True
        )
    if "MISCONF" in text:
        return Diagnosis("Redis can't write to its disk.", "Make room there. Its log says more.")
    if "NOREPLICAS" in text:
        return Diagnosis("Redis has too few replicas to take a write.", "Bring a replica back.")
    if isinstance(error, exceptions.BusyLoadingError):
        return Diagnosis("Redis is still loading its data.", "Wait for it.")
    if isinstance(
        error, exceptions.ClusterDownError | exceptions.AskError | exceptions.TryAgainError
    ):
        return Diagnosis("The Redis cluster is down, or is moving our keys.", "See CLUSTER INFO.")
    if "unknown command" in text:
        fix = "If REDIS_URL names a sentinel, write redis+sentinel://HOST:PORT/NAME."
        return Diagnosis("Redis does not know a command that Greenroom needs.", fix)
    if isinstance(error, exceptions.ResponseError):
        return Diagnosis("Redis refuses a command.", "See its log, and the error's own words.")
    return SILENT
