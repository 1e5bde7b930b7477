// Whether encodings look like random strings. Each check allows six standard deviations, so good
// samples pass for almost every seed, and a few thousand of them expose a bias of a few percent.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "support/bytes.h"

namespace curvet::test {

// For at least 1,024 strings of one length: each bit, each bit against its neighbour, and the
// values of each byte.
testing::AssertionResult BitsLookUniform(const std::vector<Bytes>& samples);

// Whether the values 0 to `classes` - 1 are equally common. For the attack that decodes a string
// and checks the subgroup, a sample's class is the coset that its point lies in.
testing::AssertionResult ClassesLookUniform(const std::vector<size_t>& samples, size_t classes);

}  // namespace curvet::test
