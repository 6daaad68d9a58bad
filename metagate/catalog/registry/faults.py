"""The errors that have a number in Confluent's API. Its first three digits are the HTTP status."""

from enum import IntEnum

from metagate.model.errors import FailedPrecondition, InvalidArgument, MetagateError, NotFound


class Code(IntEnum):
    NO_SUBJECT = 40401
    NO_VERSION = 40402
    NO_SCHEMA = 40403
    SUBJECT_SOFT_DELETED = 40404
    SUBJECT_NOT_SOFT_DELETED = 40405
    VERSION_SOFT_DELETED = 40406
    VERSION_NOT_SOFT_DELETED = 40407
    NO_OWN_COMPATIBILITY = 40408
    NO_OWN_MODE = 40409
    INCOMPATIBLE = 409
    BAD_SCHEMA = 42201
    BAD_VERSION = 42202
    BAD_COMPATIBILITY = 42203
    BAD_MODE = 42204
    NOT_PERMITTED = 42205
    STILL_USED = 42206
    ID_MISMATCH = 42207
    BAD_SUBJECT = 42208
    TOO_LARGE = 42209


class Fault(MetagateError):
    def __init__(self, number: Code, message: str) -> None:
        super().__init__(message)
        self.number = number


class Absent(Fault, NotFound):
    pass


class Invalid(Fault, InvalidArgument):
    pass


class Refused(Fault, FailedPrecondition):
    pass


def no_subject(subject: str) -> Absent:
    return Absent(Code.NO_SUBJECT, f"Subject '{subject}' not found.")


def no_version(number: int) -> Absent:
    return Absent(Code.NO_VERSION, f"Version {number} not found.")
