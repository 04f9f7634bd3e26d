// A user's program in C++, whose handles release themselves: tracks a particle on the CPU.
#include <sixlane.h>

#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

void check(int32_t status) {
  if (status != SXL_OK) {
    throw std::runtime_error(sxl_error_message());
  }
}

template <typename Handle, typename Create, typename... Arguments>
std::shared_ptr<Handle> make(void (*release)(Handle *), Create create, Arguments... arguments) {
  Handle *handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, release};
}

} // namespace

int main() try {
  const double strength = 0.125;
  const auto line = make(sxl_elements_release, sxl_elements_create);
  check(sxl_elements_append(line.get(), "Multipole", "kicker", nullptr));
  check(sxl_elements_set_array(line.get(), "kicker", "knl", 1, &strength));
  const auto cpu = make(sxl_controller_release, sxl_controller_create, "cpu");
  const auto beam = make(sxl_particles_release, sxl_particles_create, 1, 1e9, 1e9, 1.0);
  const auto job = make(sxl_job_release, sxl_job_create, cpu.get(), line.get(), beam.get());
  check(sxl_job_track(job.get(), 3));

  double *px = nullptr;
  check(sxl_particles_view_reals(beam.get(), "px", SXL_READ, &px));
  std::cout << "px = " << *px << '\n';
  check(sxl_particles_end_view(beam.get(), "px", SXL_READ));
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
