#include <gtest/gtest.h>

#include <map>

#include "research/rns/rsa.h"
#include "support/rsa_key.h"

namespace curvet::test {
namespace {

mpz_class Power(size_t bits) { return mpz_class(1) << bits; }

mpz_class Mod(mpz_class x, const mpz_class& m) {
  mpz_mod(x.get_mpz_t(), x.get_mpz_t(), m.get_mpz_t());
  return x;
}

mpz_class PowerMod(mpz_class x, const mpz_class& exponent, const mpz_class& m) {
  mpz_powm(x.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), m.get_mpz_t());
  return x;
}

// A ring modulo p, with GMP's own way into and out of its residues.
class Model {
 public:
  Model(const mpz_class& p, size_t bits, rns_reduction reduction) : bits_(bits) {
    modulus m;
    const integer value = ToCore(p);
    curvet_modulus_init(&m, &value, bits, BitLength(p) - 1);
    EXPECT_TRUE(curvet_rns_modulus_init(rns_.get(), &m, reduction));
    curvet_rns_ring_init(&ring_, rns_.get());
    for (size_t k = 0; k < rns_->channels; k++) bases_[k / rns_->base_size] *= rns_->m[k];
    for (size_t k = 0; k < rns_->channels; k++) {
      cofactors_.emplace_back(bases_[k / rns_->base_size] / rns_->m[k]);
      inverses_.push_back(PowerMod(cofactors_[k], -1, rns_->m[k]));
    }
  }

  const rns_modulus& rns() const { return *rns_; }
  const mpz_class& base(size_t index) const { return bases_[index]; }

  // Each digit is the largest that stands for its value.
  residue Encode(const mpz_class& x) const {
    residue r{};
    for (size_t k = 0; k < rns_->channels; k++) {
      limb digit = Mod(x * inverses_[k], rns_->m[k]).get_ui();
      if (digit + rns_->m[k] < RNS_DIGIT_LIMIT) digit += rns_->m[k];
      r.w[k % ring_.words] |= digit << (k / ring_.words * 32);
    }
    return r;
  }

  // Expects bounded digits, and one value in both bases.
  mpz_class Decode(const residue& a) const {
    mpz_class x[2];
    for (size_t k = 0; k < rns_->channels; k++) {
      const uint32_t digit = a.w[k % ring_.words] >> (k / ring_.words * 32);
      EXPECT_LT(digit, RNS_DIGIT_LIMIT);
      x[k / rns_->base_size] += digit * cofactors_[k];
    }
    x[0] %= bases_[0];
    EXPECT_EQ(x[0] % bases_[1], x[1] % bases_[1]);
    return x[0];
  }

  residue Load(const mpz_class& x) const {
    const integer value = ToCore(x), *lanes = &value;
    residue r{};
    ring_.back_end->load(&r, &lanes, &ring_);
    return r;
  }

  mpz_class Store(const residue& a) const {
    integer r;
    ring_.back_end->store(&r, &a, &ring_);
    return ToInteger(Limbs(r.w, r.w + LIMBS_FOR(bits_)));
  }

  residue Mul(const residue& a, const residue& b) {
    residue r = a;
    ring_mul(&r, &r, &b, &ring_);
    return r;
  }

 private:
  static integer ToCore(const mpz_class& x) {
    integer r{};
    std::ranges::copy(ToLimbs(x, MODULUS_MAX_BITS), r.w);
    return r;
  }

  size_t bits_;
  std::unique_ptr<rns_modulus> rns_ = std::make_unique<rns_modulus>();
  residue_ring ring_{};
  mpz_class bases_[2] = {1, 1};
  std::vector<mpz_class> cofactors_, inverses_;
};

// The width of a prime, and the reduction.
class Rns : public testing::TestWithParam<std::tuple<size_t, rns_reduction>> {
 protected:
  // An odd integer that no channel divides, from x downwards.
  static mpz_class Coprime(mpz_class x) {
    mpz_class channels = 1;
    for (int gap = 1; gap < RNS_GAP_LIMIT; gap += 2) {
      const mpz_class m = Power(RNS_CHANNEL_BITS) - gap;
      if (mpz_probab_prime_p(m.get_mpz_t(), 1) != 0) channels *= m;
    }
    for (x |= 1; gcd(x, channels) != 1;) x -= 2;
    return x;
  }

  const size_t bits_ = std::get<0>(GetParam());
  const rns_reduction reduction_ = std::get<1>(GetParam());
  Random random_{bits_ + reduction_};
};

TEST_P(Rns, ChannelsAreDistinctPrimesThatCoverTheStatedRange) {
  const Model model(Coprime(Power(bits_) - 1), bits_, reduction_);
  mpz_class next = Power(RNS_CHANNEL_BITS) - RNS_GAP_LIMIT;
  for (size_t k = model.rns().channels; k-- > 0;) {
    const mpz_class m = model.rns().m[k];
    EXPECT_GT(m, next);
    EXPECT_NE(mpz_probab_prime_p(m.get_mpz_t(), 30), 0) << m;
    next = m;
  }
  EXPECT_LT(next, Power(RNS_CHANNEL_BITS));
  if (reduction_ == RNS_DIRECT) {
    EXPECT_GT(model.base(0), Power(2 * bits_ + 95));
  } else {
    EXPECT_GT(std::min(model.base(0), model.base(1)), Power(bits_ + 47));
  }
}

TEST_P(Rns, MultipliesAsGmpDoesUpToTheBounds) {
  const mpz_class limit = Power(bits_ + RNS_EXCESS_BITS);
  for (const mpz_class& p : {Coprime(Power(bits_) - 1), Coprime(Power(bits_ - 1) + 999),
                             Coprime(Uniform(random_, bits_)), mpz_class(3)}) {
    Model model(p, bits_, reduction_);
    const mpz_class r = reduction_ == RNS_DIRECT ? 1 : model.base(0);
    std::vector<mpz_class> values = {
        0, 1, p - 1, p, Power(bits_) - 1, limit - 1, (limit - 1) / p * p};
    for (int i = 0; i < 5; i++) values.push_back(UniformOrRuns(random_, bits_ + RNS_EXCESS_BITS));
    std::vector<std::pair<mpz_class, mpz_class>> pairs;
    for (const mpz_class& x : values) {
      EXPECT_EQ(model.Store(model.Encode(x)), x % p);
      EXPECT_EQ(model.Decode(model.Load(x % Power(bits_))), x % Power(bits_));
      for (const mpz_class& y : values) {
        if (x <= y) pairs.emplace_back(x, y);
      }
    }
    // a b = -q p modulo M, for a q at either end of its range, where alpha is in doubt.
    if (reduction_ == RNS_MONTGOMERY) {
      pairs.emplace_back(p, 1);  // q = M - 1
      const mpz_class b = Power(BitLength(r) - bits_ - 4),
                      q = Mod(r * PowerMod(p, -1, b), b);  // b divides M - q p
      pairs.emplace_back((r - q * p) / b, b);
    }
    for (const auto& [x, y] : pairs) {
      ASSERT_TRUE(x >= 0 && x < limit && y < limit);
      const mpz_class z = model.Decode(model.Mul(model.Encode(x), model.Encode(y)));
      ASSERT_EQ(Mod(z * r - x * y, p), 0) << p << " " << x << " " << y;
      ASSERT_LT(z, reduction_ == RNS_DIRECT ? mpz_class(136 * Power(RNS_CHANNEL_BITS) * p)
                                            : mpz_class(Power(bits_ + 25) + 2 * p));
    }
  }
}

class RnsRsa : public Rns {
 protected:
  void SetUp() override {
    static std::map<size_t, RsaKey> keys;
    Random random(bits_);
    if (!keys.contains(bits_)) keys[bits_] = RsaKey::Generate(random, bits_, bits_);
    Use(keys[bits_]);
  }

  void Use(const RsaKey& parts) {
    parts_ = parts;
    size_ = BitLength(parts.n) / 8;
    ASSERT_EQ(parts.Load(&served_, 0, curvet_rsa_research_key_init), CURVET_OK);
    ASSERT_EQ(curvet_rns_rsa_key_init(key_.get(), &served_, reduction_), CURVET_OK);
  }

  Bytes Sign(curvet_status expected = CURVET_OK, thread_team* team = nullptr) {
    const rsa_signer signer = curvet_rns_rsa_signer(key_.get(), team);
    Bytes signature(size_, 0xAA);
    EXPECT_EQ(curvet_rsa_signer_pkcs1(signature.data(), size_, &signer, CURVET_RSA_SHA256,
                                      digest_.data(), digest_.size(), Blind()),
              expected);
    return signature;
  }

  Bytes OpenSslSignature() const {
    return OpenSslRsa(parts_, CURVET_RSA_SHA256, std::nullopt).Sign(digest_);
  }

  const uint8_t* Blind() {
    blind_ = random_.Take(CURVET_RSA_RANDOM_SIZE);
    return blind_.data();
  }

  RsaKey parts_;
  size_t size_ = 0;
  curvet_rsa_private_key served_{};
  std::unique_ptr<rns_rsa_key> key_ = std::make_unique<rns_rsa_key>();
  Bytes digest_ = random_.Take(32), blind_;
};

TEST_P(RnsRsa, SignsPkcs1AsTheServedRsaAndOpenSslDo) {
  Bytes served(size_);
  ASSERT_EQ(curvet_rsa_sign_pkcs1(served.data(), size_, &served_, CURVET_RSA_SHA256, digest_.data(),
                                  digest_.size(), Blind(), nullptr),
            CURVET_OK);
  EXPECT_EQ(OpenSslSignature(), served);
  EXPECT_EQ(Sign(), served);

  thread_team team;
  ASSERT_TRUE(curvet_team_start(&team, 2));
  EXPECT_EQ(Sign(CURVET_OK, &team), served);
  curvet_team_stop(&team);
}

TEST_P(RnsRsa, SignsPssAsTheServedRsaAndOpenSslDo) {
  const rsa_signer signer = curvet_rns_rsa_signer(key_.get(), nullptr);
  const Bytes digest = random_.Take(48);
  for (const size_t salt_size : {0, 48}) {
    const Bytes salt = random_.Take(salt_size);
    Bytes ours(size_), served(size_);
    ASSERT_EQ(curvet_rsa_signer_pss(ours.data(), size_, &signer, CURVET_RSA_SHA384, digest.data(),
                                    digest.size(), salt.data(), salt_size, Blind()),
              CURVET_OK);
    ASSERT_EQ(curvet_rsa_sign_pss(served.data(), size_, &served_, CURVET_RSA_SHA384, digest.data(),
                                  digest.size(), salt.data(), salt_size, Blind(), nullptr),
              CURVET_OK);
    EXPECT_EQ(ours, served);
    const OpenSslRsa openssl(parts_, CURVET_RSA_SHA384, salt_size);
    // OpenSSL draws its own salts, so only an empty one gives equal bytes.
    EXPECT_TRUE(salt_size == 0 ? openssl.Sign(digest) == ours : openssl.Verify(digest, ours));
  }
}

TEST_P(RnsRsa, TakesRootsOfEdgeMessages) {
  const rsa_signer ours = curvet_rns_rsa_signer(key_.get(), nullptr);
  const rsa_signer served = {&served_, {}, nullptr};
  const mpz_class &n = parts_.n, &p = parts_.p, &q = parts_.q;
  const mpz_class d = PowerMod(parts_.e, -1, lcm(p - 1, q - 1));
  for (const mpz_class& message : std::vector<mpz_class>{0, 1, p, n - p, 2 * q, n - 1}) {
    for (const rsa_signer* signer : {&ours, &served}) {
      Bytes root(size_);
      ASSERT_TRUE(curvet_rsa_root(root.data(), Padded(message, size_).data(), signer, Blind()));
      EXPECT_EQ(ToInteger(root), PowerMod(message, d, n)) << message;
    }
  }
}

TEST_P(RnsRsa, ReleasesNothingAfterAFaultInEitherHalf) {
  for (rns_modulus& prime : key_->primes) {
    // A wrong value within the bounds, which test builds assert.
    const residue rr = prime.rr;
    prime.rr = {};
    EXPECT_EQ(Sign(CURVET_FAULT), Bytes(size_));
    prime.rr = rr;
  }
}

TEST_P(RnsRsa, TakesUnbalancedPrimesUpToItsWidth) {
  const RsaKey parts = RsaKey::Generate(random_, bits_ - 8, bits_ + 8, 3);
  if (bits_ == 1024) {
    Use(parts);
    EXPECT_EQ(Sign(), OpenSslSignature());
    return;
  }
  // The smallest size does not load unbalanced, and the largest becomes too wide.
  ASSERT_EQ(parts.Load(&served_, 0, curvet_rsa_research_key_init),
            bits_ == 512 ? CURVET_BAD_SCALAR : CURVET_OK);
  EXPECT_EQ(curvet_rns_rsa_key_init(key_.get(), &served_, reduction_), CURVET_BAD_ARGUMENT);
  EXPECT_EQ(Sign(CURVET_BAD_ARGUMENT), Bytes(size_));
}

const auto kEverySize =
    testing::Combine(testing::Values(512, 1024, 1536), testing::Values(RNS_DIRECT, RNS_MONTGOMERY));
INSTANTIATE_TEST_SUITE_P(EverySize, Rns, kEverySize);
INSTANTIATE_TEST_SUITE_P(EverySize, RnsRsa, kEverySize);

TEST(RnsKey, RefusesUnloadedKeysAndUnknownReductions) {
  const auto key = std::make_unique<rns_rsa_key>();
  curvet_rsa_private_key served{};
  EXPECT_EQ(curvet_rns_rsa_key_init(key.get(), &served, RNS_DIRECT), CURVET_BAD_ARGUMENT);
  Random random(1);
  const RsaKey parts = RsaKey::Generate(random, 512, 512);
  EXPECT_EQ(parts.Load(&served), CURVET_BAD_ARGUMENT);  // the served RSA never takes this size
  ASSERT_EQ(parts.Load(&served, 0, curvet_rsa_research_key_init), CURVET_OK);
  EXPECT_EQ(curvet_rns_rsa_key_init(key.get(), &served, rns_reduction{}), CURVET_BAD_ARGUMENT);
}

TEST(RnsKey, DerivesPrimesFromASeed) {
  const auto primes = [](uint8_t seed, size_t bits) {
    curvet_rsa_private_key key;
    EXPECT_EQ(curvet_rsa_key_from_seed_vartime(&key, bits, Bytes(RNS_RSA_SEED_SIZE, seed).data()),
              CURVET_OK);
    EXPECT_EQ(8 * curvet_rsa_size(&key.public_key), bits);
    std::vector<mpz_class> found;
    for (const modulus& p : rsa_private(&key)->primes) {
      found.push_back(ToInteger(Limbs(p.m.w, p.m.w + p.count)));
      EXPECT_NE(mpz_probab_prime_p(found.back().get_mpz_t(), 25), 0);
    }
    return found;
  };
  EXPECT_EQ(primes(1, 1024), primes(1, 1024));
  EXPECT_NE(primes(1, 1024), primes(2, 1024));
  primes(1, 2048);

  curvet_rsa_private_key key;
  for (const size_t bits : {0, 512, 2047, 2560, 5120}) {
    EXPECT_EQ(curvet_rsa_key_from_seed_vartime(&key, bits, Bytes(RNS_RSA_SEED_SIZE).data()),
              CURVET_BAD_ARGUMENT);
  }
}

}  // namespace
}  // namespace curvet::test
