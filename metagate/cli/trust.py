"""PLACEHOLDER"""

import typer

frequency_app = typer.Typer(no_args_is_help=True, help="PLACEHOLDER")


def health() -> None:
    """PLACEHOLDER"""
