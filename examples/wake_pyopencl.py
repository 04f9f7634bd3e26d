"""Applies a wake with a pyopencl kernel between the two halves of each turn, on the device."""

import numpy as np
import pyopencl as cl
import wake_numpy as wake

import sixlane as sl

SOURCE_CODE = """
kernel void kick(global double *px, global const double *x, global const double *zeta,
                 global const long *state, double strength, double wave_number, double damping) {
  const size_t i = get_global_id(0), count = get_global_size(0);
  if (state[i] <= 0) return;
  double sum = 0;
  for (size_t j = 0; j < count; ++j) {
    const double behind = zeta[j] - zeta[i];
    if (state[j] > 0 && behind > 0)
      sum += x[j] * sin(wave_number * behind) * exp(-damping * behind);
  }
  px[i] += strength / count * sum;
}
"""


def main() -> None:
    """Run the example."""
    arguments = wake.parse_arguments(__doc__, "opencl")
    controller = sl.Controller(arguments.device, emulate_gpu=arguments.emulate_gpu)
    job = wake.make_job(controller, arguments.count)
    queue = controller.pyopencl_queue()
    kernel = cl.Program(queue.context, SOURCE_CODE).build().kick

    px = job.pyopencl_array("px")
    inputs = [job.pyopencl_array(field, writable=False) for field in ("x", "zeta", "state")]
    buffers = [array.data for array in (px, *inputs)]
    constants = np.array([wake.STRENGTH, wake.WAVE_NUMBER, wake.DAMPING])

    wake.track_with(
        job, lambda: kernel(queue, px.shape, None, *buffers, *constants), arguments.turns
    )
    wake.report(job, arguments.turns)


if __name__ == "__main__":
    main()
