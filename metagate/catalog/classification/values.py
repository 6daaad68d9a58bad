"""Telling what a column holds from some of its values."""

import ipaddress
import re
from collections.abc import Callable, Sequence

LONGEST = 255
"""No value that is recognised is this long, so one that was cut here is never taken for whole."""

_FEWEST, _SHARE = 3, 0.8

_EMAIL = re.compile(r"[\w.%+'-]{1,64}@([^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}")
_PHONE = re.compile(r"\+[1-9]([ .()-]{0,2}[0-9]){7,14}|\(?[2-9][0-9]{2}[ .)-]{1,2}[2-9][0-9]{2}[ .-][0-9]{4}")
_SIGNED_DECIMAL = re.compile(r"\+[0-9]+\.[0-9]+")
_SSN = re.compile(r"(?!000|666|9)[0-9]{3}-(?!00)[0-9]{2}-(?!0000)[0-9]{4}")
# By network, since other numbers have the same check digit, such as a phone's IMEI.
_CARD = re.compile(r"4([0-9]{12}|[0-9]{15}|[0-9]{18})|(2[2-7]|35|5[1-5]|6[0245])[0-9]{14}|3[47][0-9]{13}")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")


def _is_phone(text: str) -> bool:
    return bool(_PHONE.fullmatch(text)) and not _SIGNED_DECIMAL.fullmatch(text)


def _is_card(text: str) -> bool:
    if not _CARD.fullmatch(digits := text.replace(" ", "").replace("-", "")):
        return False
    return sum(sum(divmod(int(one) << at % 2, 10)) for at, one in enumerate(reversed(digits))) % 10 == 0


def _is_iban(text: str) -> bool:
    if not _IBAN.fullmatch(code := text.replace(" ", "").upper()):
        return False
    return int("".join(str(int(letter, 36)) for letter in code[4:] + code[:4])) % 97 == 1


def _is_ip_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    # Versions such as 1.2.0.14 are written alike.
    return address.version == 6 or address.packed[0] >= 10 or max(address.packed) >= 100


_TESTS: dict[str, Callable[[str], object]] = {
    "pii.email": _EMAIL.fullmatch,
    "pii.phone": _is_phone,
    "pii.national_id": _SSN.fullmatch,
    "pii.card": _is_card,
    "pii.iban": _is_iban,
    "pii.ip_address": _is_ip_address,
}


def tags_of_values(values: Sequence[str]) -> set[str]:
    """Each different value counts once, so that a stand-in such as `n/a` does not outvote the rest."""
    texts = {value.strip() for value in values} - {""}
    needed = max(_FEWEST, _SHARE * (len(texts) - 1))
    return {tag for tag, test in _TESTS.items() if sum(bool(test(text)) for text in texts) >= needed}
