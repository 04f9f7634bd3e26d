"""Runs the command as `python -m sixlane`."""

import sys

from .commands import main

if __name__ == "__main__":
    sys.exit(main())
