"""PLACEHOLDER"""


def snapshot() -> None:
    """PLACEHOLDER"""
