"""Optional traces: the settings, and a span for each call."""

import re
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import PackageNotFoundError, distribution
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, SecretStr, model_validator

from metagate.formats.fields import Section, named

_DISTRIBUTIONS = ("opentelemetry-sdk", "opentelemetry-exporter-otlp-proto-http")
_HEADER_NAME = re.compile(r"[A-Za-z0-9_.-]+")
_HEADER_VALUE = re.compile(r"[ -~]+")
_NO_SPAN = nullcontext()


def _endpoint(text: str) -> str:
    try:
        url = urlsplit(text.strip())
        valid = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", text.strip()):
        raise ValueError("write the URL of an OTLP/HTTP collector, such as http://127.0.0.1:4318")
    if "@" in url.netloc:
        raise ValueError("the URL holds credentials; put them in headers")
    return url._replace(path=url.path if url.path.strip("/") else "/v1/traces").geturl()


def _ratio(value: Any) -> float:
    try:
        if not isinstance(value, bool) and 0 <= (ratio := float(value)) <= 1:
            return ratio
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError("expected a number from 0 to 1, such as 0.01")


def _headers(headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
    # A secret read from a file often ends in a line break.
    headers = {name: SecretStr(value.get_secret_value().strip()) for name, value in headers.items()}
    for name, value in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("a header's name takes letters, digits and -")
        if not _HEADER_VALUE.fullmatch(value.get_secret_value()):
            raise ValueError(f"{named('the header', name)} needs a value of printable ASCII on one line")
    return headers


class TracingSettings(Section):
    endpoint: Annotated[str, AfterValidator(_endpoint)]
    """A collector of OTLP over HTTP. A URL with no path gets `/v1/traces`."""
    sample_ratio: Annotated[float, BeforeValidator(_ratio)] = 0.01
    """The share of calls traced among those with no W3C `traceparent` header. The others follow its sampled
    flag."""
    headers: Annotated[dict[str, SecretStr], AfterValidator(_headers)] = {}
    """Sent to the collector, and never logged."""

    @model_validator(mode="after")
    def _check_extra(self) -> Self:
        try:
            for name in _DISTRIBUTIONS:
                distribution(name)
        except PackageNotFoundError:
            raise ValueError("traces need an extra; run: pip install 'metagate[opentelemetry]'") from None
        return self


class Tracing:
    """Made in each worker after the fork, as it starts a thread. With no settings it does nothing."""

    def __init__(self, settings: TracingSettings | None) -> None:
        self._spans = None
        if settings:
            from metagate.gateway.telemetry.spans import Spans

            headers = {name: value.get_secret_value() for name, value in settings.headers.items()}
            self._spans = Spans(settings.endpoint, settings.sample_ratio, headers)

    def span(
        self, service: str, method: str, traceparent: str, request_id: str
    ) -> AbstractContextManager[None]:
        """An error that passes through gives the span its code, and never its message."""
        return (self._spans and self._spans.start(service, method, traceparent, request_id)) or _NO_SPAN

    def close(self) -> None:
        """Send what is waiting. It blocks for a second at most."""
        if self._spans:
            self._spans.close()
