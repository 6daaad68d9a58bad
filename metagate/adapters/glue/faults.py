"""What botocore's errors mean: whose fault each is, and whether to try again."""

from typing import Any
from urllib.parse import urlsplit

from botocore import exceptions

from metagate.adapters.glue.interrupts import ReplyTooLarge
from metagate.model.errors import MetagateError, NotFound, SourceRefused, Unavailable

# Error codes, without the "Exception" that only some services put at their end.
_THROTTLED = frozenset({"Throttling", "TooManyRequests", "RequestLimitExceeded"})
_PASSING = frozenset({"InternalService", "OperationTimeout", "FederationSourceRetryable"})
_EXPIRED = frozenset({"ExpiredToken", "UnrecognizedClient", "InvalidClientTokenId", "InvalidSignature"})
_INVALID = frozenset({"InvalidInput", "InvalidState", "Validation"})
_REFUSED = frozenset({"GlueEncryption", "FederationSource", "ResourceNotReady"})
_UNKNOWN = frozenset({"UnknownOperation", "InvalidAction", "NotImplemented", "404", "405"})
_SERVICE_NAMES = {"glue": "Glue", "lakeformation": "Lake Formation"}

_ADVICE: dict[type, str] = {
    exceptions.NoCredentialsError: "no AWS credentials were found; set profile, or give the server a role",
    exceptions.NoRegionError: "no AWS region is set; add region to the mount",
    exceptions.ProfileNotFound: "the AWS profile was not found; check profile and AWS_PROFILE",
    exceptions.SSLError: "TLS to AWS failed; check endpoint_url and AWS_CA_BUNDLE",
}
_NETWORK_ERRORS = (exceptions.ConnectionError, exceptions.HTTPClientError)


class InvalidRequest(SourceRefused):
    """Glue understood the request and found fault with it."""


class AccessDenied(SourceRefused):
    def __init__(self, message: str, *, of_one_resource: bool = False) -> None:
        super().__init__(message)
        self.of_one_resource = of_one_resource
        """Whether a Lake Formation grant is missing, rather than the IAM action."""


class RequestFailed(Unavailable):
    """The service answered with an error of its own, which need not befall other requests."""


class NotOffered(Unavailable):
    """The endpoint does not have this operation."""


def error_code(error: Any) -> str:
    if not isinstance(error, exceptions.ClientError):
        return ""
    return str(error.response.get("Error", {}).get("Code")).removesuffix("Exception")


def _status(error: Any) -> int:
    if not isinstance(error, exceptions.ClientError):
        return 0
    return int(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))


def is_throttled(error: Any) -> bool:
    return error_code(error) in _THROTTLED or _status(error) == 429


def is_expired(error: Any) -> bool:
    return error_code(error) in _EXPIRED


def is_passing(error: Any) -> bool:
    if _too_large(error) or _is_unknown(error):
        return False
    return isinstance(error, _NETWORK_ERRORS) or error_code(error) in _PASSING or _status(error) >= 500


def _is_unknown(error: Any) -> bool:
    return error_code(error) in _UNKNOWN or _status(error) == 501


def _too_large(error: Any) -> ReplyTooLarge | None:
    cause = error.kwargs.get("error") if isinstance(error, exceptions.HTTPClientError) else None
    return cause if isinstance(cause, ReplyTooLarge) else None


def _address(error: Any) -> str:
    """Only the host and port: the rest of a URL, and a proxy's, may hold a secret."""
    if isinstance(error, exceptions.ProxyConnectionError):
        return " through the proxy"
    host = urlsplit(error.kwargs.get("endpoint_url") or "").netloc.rpartition("@")[2]
    return f" at {host}" if host else ""


def _network_cause(error: BaseException) -> str:
    """The operating system's words, which lie beneath botocore's error and urllib3's."""
    if isinstance(error, exceptions.ConnectTimeoutError | exceptions.ReadTimeoutError):
        return "timed out"
    if isinstance(error, exceptions.ConnectionClosedError):
        return "the connection was closed before the reply"
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, OSError) and cause.strerror:
            return cause.strerror
        cause = cause.__cause__ or cause.__context__
    return type(error).__name__


def translate(error: Any, service: str, operation: str) -> MetagateError:
    """AWS's own messages are left out: one about a signature quotes the session token."""
    name, code = type(error).__name__, error_code(error)
    source = _SERVICE_NAMES[service]
    if too_large := _too_large(error):
        return too_large
    if advice := _ADVICE.get(type(error)):
        return Unavailable(advice)
    if isinstance(error, _NETWORK_ERRORS):
        return Unavailable(f"cannot reach AWS{_address(error)}: {_network_cause(error)}")
    if isinstance(error, exceptions.ParamValidationError):
        return InvalidRequest(f"the arguments of {operation} are not ones that {source} accepts")
    if not code:
        return Unavailable(f"cannot use the AWS settings or credentials ({name})")
    if is_throttled(error):
        return Unavailable(f"AWS throttled {error.operation_name} until the deadline; raise the mount's ttl")
    if error.operation_name != operation:
        return Unavailable(
            f"cannot get AWS credentials: {error.operation_name} failed ({code}); "
            "check role_arn, external_id and the role's trust policy"
        )
    if code in _EXPIRED:
        return Unavailable(f"{source} rejected the AWS credentials ({code}); renew them")
    if code == "EntityNotFound":
        return NotFound(f"{source} has no such name")
    if code == "AccessDenied":
        return AccessDenied(
            f"{source} denied access; allow {service}:{operation} in IAM and Lake Formation",
            of_one_resource=str(error.response["Error"].get("Message")).startswith("Insufficient"),
        )
    if _is_unknown(error):
        return NotOffered(
            f"the endpoint does not offer {operation} ({code}); check endpoint_url and any proxy"
        )
    kind = InvalidRequest if code in _INVALID else SourceRefused if code in _REFUSED else RequestFailed
    return kind(f"{source} could not answer {operation} ({code})")
