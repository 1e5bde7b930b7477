#pragma once

#include <vector>

#include "crypto/algorithms/algorithm.h"
#include "crypto/algorithms/suite.h"

namespace curvet {

// What one file of this folder offers. The algorithms live as long as the program.
struct Family {
  std::vector<const Algorithm*> algorithms;
  std::vector<Suite> suites{};
  std::vector<UniformFormat> formats{};
};

Family AgreementFamily();
Family BlsFamily();
Family Curve9767Family();
Family Ed25519Family();
Family MapsFamily();
Family NistFamily();
Family OprfFamily();
Family RsaFamily();
Family Secp256k1Family();
Family SymmetricFamily();

}  // namespace curvet
