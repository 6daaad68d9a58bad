"""The name classifiers that ship with Metagate.

They read folded names, in which `userPhone` has lost its word boundary: an engine that lowers names must get
the same tags as one that does not. So a short word counts only after a separator or a known qualifier.
"""

import re
from typing import NamedTuple

_PERSON = (
    "customer|cust|client|user|person|employee|member|patient|contact|owner|buyer|guest|student|driver"
    "|recipient|sender|applicant|candidate|spouse|holder|beneficiary|passenger|subscriber"
)
_WHOSE = f"{_PERSON}|home|work|office|business|billing|shipping|delivery|mailing|primary|secondary|personal"
_NUMBER = "(_?(number|num|nbr|nr|no))"
# What may follow without changing what the column holds.
_TAIL = (
    r"s?(_?(\d++|raw|text|txt|value|list|clean|normali[sz]ed|lower|old|new|primary|secondary|home|work"
    "|e164|last_?4))*"
)
# Flags and counts speak of a value without holding it.
_NOT_A_VALUE = re.compile(
    r"(.*_)?(is|has|allows?|wants|requires?)_|(n|num|count|total|can|use|show|hide|notify)_|send_e_?mail$"
    r"|(is|has|allow|send|num|total)(valid)?(e_?mail|phone|password|address)"
)
_SEPARATORS = re.compile(r"[\W_]+")
# Matching is polynomial, and only the end of a name says what it holds.
_LONGEST = 128


class Builtin(NamedTuple):
    tag: str
    example: str
    pattern: re.Pattern[str]


def _builtin(tag: str, example: str, *, ending: str = "", word: str = "", whole: str = "") -> Builtin:
    """An `ending` may follow anything, a `word` a separator or a qualifier, and a `whole` only the latter."""
    starts = (ending, ".*"), (word, f"(.*_|.*({_WHOSE}))?"), (whole, f"(.*({_WHOSE})_?)?")
    choices = "|".join(f"{start}({text})" for text, start in starts if text)
    return Builtin(tag, example, re.compile(f"({choices}){_TAIL}"))


BUILTINS = {
    "email": _builtin(
        "pii.email",
        "email",
        ending="(?<!voic)email(_?addr(ess(es)?)?)?",
        word="e_mail(_?addr(ess)?)?|mail_?address",
        whole="mail",
    ),
    "phone": _builtin(
        "pii.phone",
        "phone",
        ending=f"(tele|cell|mobile)_?phone{_NUMBER}?|(phone|(?<!auto)mobile|fax){_NUMBER}|msisdn",
        word=f"(phone|tel|fax){_NUMBER}?",
        whole="mobile|contact_?number",
    ),
    "name": _builtin(
        "pii.name",
        "last_name",
        ending=f"(first|last|middle|given|maiden)_?name|surname|forename|({_PERSON})_?(full_?)?name(?<!username)"
        "(?<!user_name)(?<!driver_name)|name_?on_?card",
        whole="(full|family|legal)_?name|[fl]name",
    ),
    "address": _builtin(
        "pii.address",
        "street_address",
        ending="(street|postal|residential)_?addr(ess)?|addr(ess)?_?line|(post|postal|zip)_?code",
        word="street(_?name)?",
        whole="([a-z]_)?(addr(ess(es)?)?|zip)",
    ),
    "birth_date": _builtin(
        "pii.birth_date",
        "birth_date",
        ending="birth_?(date|day|dt)|date_?of_?birth",
        word="dob|born_?(on|at)",
    ),
    "national_id": _builtin(
        "pii.national_id",
        "ssn",
        ending=f"(social_?security|national_?insurance|social_?insurance|passport|driv(ers?|ing)_?licen[cs]e){_NUMBER}"
        f"|(?<!inter)national_?id{_NUMBER}?|passport_?id|taxpayer_?id|aadhaa?r{_NUMBER}?",
        word=f"(ssn|nino|cpf|bsn|pesel){_NUMBER}?|tax_?number",
        whole="passport|driv(ers?|ing)_?licen[cs]e|social_?security|tax_?id",
    ),
    "card": _builtin(
        "pii.card",
        "card_number",
        ending=f"(credit|debit|payment)_?card{_NUMBER}?",
        word=f"(card|cc){_NUMBER}|card_?pan|cvv|cvc",
        whole="pan",
    ),
    "iban": _builtin(
        "pii.iban",
        "iban",
        ending=f"bank_?(account|acct){_NUMBER}",
        word=f"iban({_NUMBER}|_?code)?|bank_?account",
    ),
    "ip_address": _builtin(
        "pii.ip_address",
        "ip_address",
        ending="(remote|source|src|login)_?ip|remote_?addr(ess)?",
        word="ip(v[46])?(_?addr(ess(es)?)?)?",
    ),
    "secret": _builtin(
        "secret",
        "password",
        ending="pass(word|wd|phrase)(_?(hash|digest|salt))?|(api|secret|private|access|signing|encryption)_?key"
        "|(client|api|app|totp|otp|webhook)_?secret|(access|refresh|auth|api|bearer|session|reset)_?token(?!s)",
        word="pwd(_?hash)?|secret",
    ),
}


def builtin_tags(folded: str, builtins: list[Builtin]) -> list[str]:
    name = _SEPARATORS.sub("_", folded[-_LONGEST:]).strip("_")
    found = [one.tag for one in builtins if one.pattern.fullmatch(name)]
    return [] if found and _NOT_A_VALUE.match(name) else found
