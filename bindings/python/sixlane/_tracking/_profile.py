"""What a job has spent its time on."""

from .._base._format import format_bytes, format_seconds
from .._base._public import public
from .._ffi._table import Table


@public
class Profile(Table):
    """A job's costs as single values, such as `run_seconds`. Print it for a summary."""

    __slots__ = ()

    def _copies(self, side: str) -> str:
        return (
            f"{format_seconds(self[f'to_{side}_seconds'])}, "
            f"{format_bytes(self[f'to_{side}_bytes'])}, "
            f"of which particles {format_bytes(self[f'particle_bytes_to_{side}'])}"
        )

    def __str__(self) -> str:
        launches = f"{self.launches:,} launch{'' if self.launches == 1 else 'es'}"
        rows = {
            "Lowering": format_seconds(self.lower_seconds),
            "Compiling": format_seconds(self.compile_seconds),
            "Running": f"{format_seconds(self.run_seconds)} in {launches}",
            "Callbacks": format_seconds(self.callback_seconds),
            "To device": self._copies("device"),
            "To host": self._copies("host"),
            "fp64 rate": f"{self.instructions_per_second:.3g} instructions/s, "
            f"{self.instructions:.3g} in all",
        }
        return "\n".join(f"{label:9}  {text}" for label, text in rows.items())
