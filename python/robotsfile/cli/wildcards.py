"""Does for file names what a Unix shell does, and what cmd.exe and PowerShell leave undone."""

import os

import click

from ..inputs.places import is_site


def with_home_folder(argument: str) -> str:
    if argument.startswith(("~/", "~\\")):
        return os.path.expanduser(argument)  # noqa: PTH111 (a Path would respell the rest)
    return argument


def matching_files(
    _context: click.Context, _argument: click.Parameter, names: tuple[str, ...]
) -> tuple[str, ...]:
    """The callback of an argument that takes many files."""
    return tuple(file for name in names for file in _files_named(name))


def _files_named(name: str) -> list[str]:
    if not ("*" in name or "?" in name) or os.path.lexists(name) or is_site(name):
        return [name]
    from glob import glob

    # Brackets are ordinary in the names of files on Windows.
    matches = sorted(glob(name.replace("[", "[[]"), recursive=True))  # noqa: PTH207
    files = [match for match in matches if not os.path.isdir(match)]  # noqa: PTH112
    if not files:
        raise ValueError(f"no file matches {name}")
    return files
