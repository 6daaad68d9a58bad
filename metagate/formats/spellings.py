"""Tables of the words that mean one type."""


def by_spelling(**spellings: str) -> dict[str, str]:
    """`int32="int, integer"` gives `{"int": "int32", "integer": "int32"}`."""
    return {word: meant for meant, words in spellings.items() for word in words.split(", ")}
