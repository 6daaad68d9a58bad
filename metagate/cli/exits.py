"""Exit codes. Scripts depend on them, so a code never changes its meaning."""

from enum import IntEnum

from metagate.model.errors import (
    Aborted,
    DeadlineExceeded,
    InvalidArgument,
    MetagateError,
    NotFound,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
)


class Exit(IntEnum):
    OK = 0
    """Success, or allowed."""
    NO = 1
    """Denied, a rejected change, a failed policy test or an unhealthy mount."""
    BAD_INPUT = 2
    """Bad usage, input or file."""
    NOT_FOUND = 3
    """The name does not exist, or the principal may not describe it."""
    UNAVAILABLE = 4
    """The server or a source could not be reached in time."""
    FAILURE = 5
    """Anything else."""
    UNAUTHENTICATED = 6
    """The server did not accept the credentials, so nothing was decided."""
    CONFLICT = 7
    """Someone else wrote first."""
    UNCHECKED = 8
    """`check` has no verdict: it cannot judge part of the change, or the principal may not ask this."""


_BY_CODE = {
    PermissionDenied.code: Exit.NO,
    InvalidArgument.code: Exit.BAD_INPUT,
    NotFound.code: Exit.NOT_FOUND,
    Unavailable.code: Exit.UNAVAILABLE,
    DeadlineExceeded.code: Exit.UNAVAILABLE,
    Unauthenticated.code: Exit.UNAUTHENTICATED,
    Aborted.code: Exit.CONFLICT,
}


def exit_for(error: MetagateError) -> Exit:
    return _BY_CODE.get(error.code, Exit.FAILURE)
