"""Splits a particle set among the ranks, and joins its shares again."""

from typing import Any

import sixlane as sl

from . import _ranks


def _like(beam: "sl.Particles", fields: dict[str, Any]) -> "sl.Particles":
    return sl.Particles(beam._species(), None, **fields)


def own_share(beam: "sl.Particles") -> "sl.Particles":
    """Return this rank's part of a set that all ranks hold."""
    if _ranks.size() == 1:
        return beam
    part = _ranks.share(len(beam))
    fields = beam.to_dict()
    return _like(beam, {name: values[part.start : part.stop] for name, values in fields.items()})


def with_unfinished(finished: "sl.Particles", slots: "sl.Particles") -> "sl.Particles":
    """Return the finished tracks and those that are still in their slots, in order of id."""
    import numpy as np  # noqa: PLC0415 (the commands start without it)

    is_taken, left = slots.read("state") != sl.State.ABSENT, finished.to_dict()
    fields = {name: np.r_[left[name], values[is_taken]] for name, values in slots.to_dict().items()}
    order = np.argsort(fields["particle_id"], kind="stable")
    return _like(finished, {name: values[order] for name, values in fields.items()})


def join(share: "sl.Particles", *, by_id: bool) -> "sl.Particles | None":
    """Return all shares on rank 0, in order of rank or as `TrackJob.finished` sorts; else None."""
    if _ranks.size() == 1:
        return share
    import numpy as np  # noqa: PLC0415 (the commands start without it)

    counts = _ranks.exchange(len(share))
    is_first = _ranks.rank() == 0
    fields = {}
    for name, own in share.to_dict().items():
        fields[name] = np.empty(sum(counts) if is_first else 0, own.dtype)
        _ranks.communicator().Gatherv(own, (fields[name], counts) if is_first else None)
    if by_id:
        keys = [values.view(np.int64) for values in fields.values()]
        first = list(fields).index("particle_id")
        order = np.lexsort((keys[first:] + keys[:first])[::-1])
        fields = {name: values[order] for name, values in fields.items()}
    return _like(share, fields) if is_first else None
