"""PLACEHOLDER"""


def check() -> None:
    """PLACEHOLDER"""
