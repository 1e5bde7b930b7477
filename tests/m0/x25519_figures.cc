#include "m0/call.h"
#include "m0/figures.h"
#include "support/bytes.h"

namespace curvet::m0 {
namespace {

std::vector<Figure> Measure(int /*inputs*/) {
  Machine machine(CoreImage());
  test::Random random(1);
  test::Bytes out(32);
  Call(machine, "curvet_x25519", out, random.Take(32), random.Take(32));
  return {{"m0/x25519/ecdh", "cycles", machine.last_call().cycles, "Haase and Labrique", 3474201}};
}

const FigureGroup kX25519("m0/x25519/", Measure);

}  // namespace
}  // namespace curvet::m0
