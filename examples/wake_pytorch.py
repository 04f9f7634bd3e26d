"""Applies a wake with PyTorch between the two halves of each turn, on a CUDA device."""

import torch
import wake_numpy as wake

import sixlane as sl


def main() -> None:
    """Run the example."""
    arguments = wake.parse_arguments(__doc__, "cuda")
    job = wake.make_job(sl.Controller(arguments.device), arguments.count)

    px = torch.from_dlpack(job.cuda_array("px"))
    x, zeta, state = (
        torch.from_dlpack(job.cuda_array(field, writable=False)) for field in ("x", "zeta", "state")
    )

    def kick() -> None:
        alive = state > 0
        behind = torch.where(alive & alive[:, None], zeta - zeta[:, None], 0).clamp(min=0)
        response = torch.sin(wake.WAVE_NUMBER * behind) * torch.exp(-wake.DAMPING * behind)
        px.add_(wake.STRENGTH / len(px) * (response @ torch.where(alive, x, 0)))

    wake.track_with(job, kick, arguments.turns)
    wake.report(job, arguments.turns)


if __name__ == "__main__":
    main()
