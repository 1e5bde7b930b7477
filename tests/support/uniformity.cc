#include "support/uniformity.h"

#include <cmath>
#include <stdexcept>

namespace curvet::test {
namespace {

constexpr double kMaxDeviations = 6;

// Pearson's statistic, made nearly normal by the cube root of Wilson and Hilferty.
double Deviations(const std::vector<size_t>& samples, size_t classes) {
  if (samples.size() < 4 * classes) throw std::invalid_argument("too few samples to judge");
  std::vector<double> counts(classes);
  for (size_t sample : samples) counts.at(sample)++;
  const double expected = static_cast<double>(samples.size()) / static_cast<double>(classes);
  double statistic = 0;
  for (double count : counts) statistic += (count - expected) * (count - expected) / expected;
  const auto freedom = static_cast<double>(classes - 1);
  const double variance = 2 / (9 * freedom);
  return (std::cbrt(statistic / freedom) - 1 + variance) / std::sqrt(variance);
}

size_t Bit(const Bytes& bytes, size_t index) { return bytes.at(index / 8) >> index % 8 & 1; }

}  // namespace

testing::AssertionResult ClassesLookUniform(const std::vector<size_t>& samples, size_t classes) {
  const double deviations = Deviations(samples, classes);
  if (deviations <= kMaxDeviations) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << deviations << " standard deviations";
}

testing::AssertionResult BitsLookUniform(const std::vector<Bytes>& samples) {
  const size_t bits = 8 * samples.at(0).size();
  std::vector<size_t> values(samples.size());
  for (size_t bit = 0; bit < bits; bit++) {
    for (size_t i = 0; i < samples.size(); i++) values[i] = Bit(samples[i], bit);
    if (auto result = ClassesLookUniform(values, 2); !result) return result << ": bit " << bit;
    for (size_t i = 0; i < samples.size(); i++) values[i] ^= Bit(samples[i], (bit + 1) % bits);
    if (auto result = ClassesLookUniform(values, 2); !result) {
      return result << ": bit " << bit << " against the next";
    }
  }
  for (size_t byte = 0; byte < bits / 8; byte++) {
    for (size_t i = 0; i < samples.size(); i++) values[i] = samples[i][byte];
    if (auto result = ClassesLookUniform(values, 256); !result) return result << ": byte " << byte;
  }
  return testing::AssertionSuccess();
}

}  // namespace curvet::test
