#include "support/support.h"

DEVICE_TEST(a_linear_edge_follows_its_closed_form) {
  const long double k = 0.2;
  const long double face = 0.3;
  const long double incidence = face + 0.05;
  const long double psi = 2 * k * 0.04 * 0.6 * (1 + powl(sinl(incidence), 2)) / cosl(incidence);
  EACH_SPECIES (species) {
    context("%s", species->name);
    point expected = generic_point;
    expected.px += (double)(chi_of(species) * k * tanl(face) * expected.x);
    expected.py -= (double)(chi_of(species) * k * tanl(incidence - psi) * expected.y);
    for (int side = 0; side < 2; ++side) {
      sxl_elements *line = line_of("DipoleEdge k=0.2 e1=0.3 e1_fd=0.05 hgap=0.04 fint=0.6 side=%s",
                                   side ? "exit" : "entry");
      EXPECT_POINT(map(line, species, generic_point), expected, 2e-18);
    }
  }
}

DEVICE_TEST(a_suppressed_or_square_edge_does_nothing) {
  sxl_elements *line = line_of("DipoleEdge k=0.2 e1=0.3 model=suppressed; DipoleEdge k=0.2");
  EXPECT_POINT(map(line, PROTONS, generic_point), generic_point, 0);
}

DEVICE_TEST(linear_edges_obey_the_laws) {
  sxl_elements *edge = line_of("DipoleEdge k=0.2 e1=0.3 hgap=0.04 fint=0.6 rot_s_rad=0.4");
  EXPECT_SYMPLECTIC(edge);
  EXPECT_REVERSED(edge, line_of("DipoleEdge k=-0.2 e1=0.3 hgap=0.04 fint=-0.6 rot_s_rad=0.4"));
  add(edge, "Drift length=2");
  EXPECT_RIGIDITY_DECIDES(edge);
}
