"""Finds out whether a file is set up for spin, which we do not track."""

import gzip
import re
from pathlib import Path

from ..._io._streams import first_bytes

_GZIP = b"\x1f\x8b"
_ANOMALY = re.compile(rb'"anomalous_magnetic_moment"\s*:[\s\[]*-?[0.]*[1-9]')


def is_set_up_for_spin(path: Path) -> bool:
    """Return whether a file that has been loaded gives a particle an anomalous moment."""
    if not (start := first_bytes(path, len(_GZIP))):
        return False
    text = path.read_bytes()
    return _ANOMALY.search(gzip.decompress(text) if start == _GZIP else text) is not None
