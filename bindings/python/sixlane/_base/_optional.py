"""Imports the packages that only some features need."""

import importlib
from typing import Any

from ._errors import MissingPackageError


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional module, or say what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingPackageError(
            f"{purpose} needs the package {module.partition('.')[0]} ({error}); "
            f"install it with: pip install 'sixlane[{extra}]'"
        ) from None
