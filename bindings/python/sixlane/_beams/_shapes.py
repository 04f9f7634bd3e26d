"""The shapes of a source, apart from it so that the command's parser need not load NumPy."""

from typing import Literal

Shape = Literal["gaussian", "waterbag", "kv", "halo", "pencil", "cartesian", "polar"]
