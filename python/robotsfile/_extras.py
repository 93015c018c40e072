"""Imports of the packages that are extras."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        advice = f"run 'pip install {module}', or install robotsfile with its [{extra}] extra"
        raise ModuleNotFoundError(f"this needs {module}: {advice}", name=module) from None
