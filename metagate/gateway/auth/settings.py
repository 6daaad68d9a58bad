"""The `auth` section of the configuration."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, model_validator
from yarl import URL

from metagate.catalog.caller import Role
from metagate.catalog.directory_file import Name, Names
from metagate.formats.digests import Sha256
from metagate.formats.fields import LocalPath, Many, Section, fault_at, keyword
from metagate.gateway.server_settings import is_loopback
from metagate.policy.attributes import Attributes
from metagate.policy.schema import FILLED, Moment, Principal, Text


def check_url(text: str) -> URL:
    """Whoever can change what is fetched from a provider can sign tokens, so the way there must be safe."""
    try:
        url = URL(text)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or re.search(r"[\s#]", text):
        raise ValueError("expected an address like https://host/path")
    if url.user or url.password:
        raise ValueError("expected an address without a user or password")
    if url.scheme == "http" and not is_loopback(url.host):
        raise ValueError("expected https://, which only a loopback address may do without")
    return url


def _user_or_group(principal: str) -> str:
    if ":" not in principal:
        raise ValueError(f'"{principal}" cannot be given a role; write "user:NAME" or "group:NAME"')
    return principal


def _by_attribute(value: Any) -> Any:
    """A list of claims stands for attributes of the same names."""
    claims = [value] if isinstance(value, str) else value
    if isinstance(claims, list) and all(isinstance(claim, str) for claim in claims):
        return {claim: claim for claim in claims}
    return value


def _authorities(path: Path) -> Path:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise ValueError("the file holds no PEM certificate") from None
    except OSError as error:
        raise ValueError(f"the file cannot be read: {error.strerror}") from None
    return path


_ROLES = {role.name.lower(): role for role in Role}
_Role = Annotated[Role, BeforeValidator(_ROLES.get), keyword("role", _ROLES)]
_Holders = Many[Annotated[Principal, AfterValidator(_user_or_group)]]
# A list whose last entry was just deleted has no value, and that edit must revoke the entry.
_NONE_LEFT = BeforeValidator(lambda value: () if value is None else value)


class TokenSettings(Section):
    name: Name
    """The caller. Several entries may share one."""
    sha256: Sha256
    """The token's SHA-256 in hexadecimal. The hash is unsalted, so use random tokens and never passwords."""
    role: _Role = Role.READER
    """The caller's role."""
    groups: Names = ()
    """The caller's groups."""
    attributes: Attributes = {}
    """Values for row filters, written as in the directory of users."""
    expires: Moment = None
    """An RFC 3339 time, such as `2030-01-31T00:00:00Z`. By default, never."""


class OidcSettings(Section):
    issuer: Text
    """Exactly as in the tokens' `iss`, with any closing slash."""
    audience: Annotated[Many[Text], FILLED]
    """The token's `aud` must hold one of these."""
    jwks_url: Text = ""
    """Where the signing keys are. With it, `issuer` may be a plain name. By default, by discovery."""
    user_claim: Text = "sub"
    """The claim that names the user. Choose one that users cannot edit. With `email`, a token whose
    `email_verified` is false is refused."""
    groups_claim: Text = "groups"
    """The claim with a list of groups, or a string, which is one group. A token without it has no groups."""
    attribute_claims: Annotated[dict[Text, Text], BeforeValidator(_by_attribute)] = {}
    """Claims that become attributes: `[tenant]`, or `{region: org.region}` to name them."""
    engines: Annotated[_Holders, _NONE_LEFT] = ()
    """Who has the role `engine`, as `user:NAME` or `group:NAME` of the token."""
    administrators: Annotated[_Holders, _NONE_LEFT] = ()
    """The same for `administrator`. Everyone else is a `reader`."""
    ca: Annotated[LocalPath, AfterValidator(_authorities)] | None = None
    """A PEM file of the authorities that vouch for the provider's HTTPS certificate. By default, the
    system's."""

    @model_validator(mode="after")
    def _check_addresses(self) -> Self:
        addresses = {"jwks_url": self.jwks_url} if self.jwks_url else {}
        # Some issuers are plain names, which serves as long as nothing is fetched from them.
        if not self.jwks_url or "://" in self.issuer:
            addresses["issuer"] = self.issuer
        for key, address in addresses.items():
            try:
                check_url(address)
            except ValueError as error:
                raise fault_at(key, f"{key}: {error}") from None
        if "/.well-known/openid-configuration" in self.issuer:
            raise fault_at("issuer", "issuer: write it as tokens do, without /.well-known/...")
        return self


def _certificate_name(text: str, info: ValidationInfo) -> str:
    # Imported here because its library takes 8 MiB.
    from metagate.gateway.auth.certificates import read_san, read_subject

    return read_san(text) if info.field_name == "san" else read_subject(text)


class CertificateSettings(Section):
    subject: Annotated[str, AfterValidator(_certificate_name)] = ""
    """The whole subject, in the order that `openssl x509 -noout -subject -nameopt RFC2253,-esc_msb -in FILE`
    prints after `subject=`. Give this or `san`."""
    san: Annotated[str, AfterValidator(_certificate_name)] = ""
    """One subject alternative name: a host name, URI, email address or IP address. No wildcards."""
    name: Name
    """The caller."""
    role: _Role = Role.READER
    """The caller's role."""
    groups: Names = ()
    """The caller's groups."""

    @model_validator(mode="after")
    def _check_match(self) -> Self:
        if bool(self.subject) == bool(self.san):
            raise ValueError('needs either "subject" or "san", and not both')
        return self


def _lone_provider(value: Any, info: ValidationInfo) -> Any:
    """Checked before it is put in a list, so that an error names the line of its key."""
    return OidcSettings.model_validate(value, context=info.context) if isinstance(value, dict) else value


class AuthSettings(Section):
    tokens: Annotated[Many[TokenSettings], _NONE_LEFT] = ()
    """The API tokens that are accepted. `metagate token new` prints an entry."""
    oidc: Annotated[Many[OidcSettings], _NONE_LEFT, BeforeValidator(_lone_provider)] = ()
    """The providers whose JWTs are accepted."""
    certificates: Annotated[Many[CertificateSettings], _NONE_LEFT] = ()
    """The callers that client certificates stand for."""

    @model_validator(mode="after")
    def _check_entries(self) -> Self:
        # An emptied list is valid, or deleting the last token would not revoke it.
        if not self.model_fields_set:
            raise ValueError('needs at least one way to log in: "tokens", "oidc" or "certificates"')
        # Deleting one of two such entries would look like a revocation and be none.
        _refuse_repeats("tokens", "sha256", [token.sha256 for token in self.tokens])
        _refuse_repeats("oidc", "issuer", [provider.issuer for provider in self.oidc])
        _refuse_repeats("certificates", "subject or san", [c.subject or c.san for c in self.certificates])
        return self


def _refuse_repeats(key: str, what: str, values: list[str]) -> None:
    first: dict[str, int] = {}
    for number, value in enumerate(values, 1):
        if first.setdefault(value, number) != number:
            raise fault_at(key, f"entries {first[value]} and {number} of {key} have the same {what}")
