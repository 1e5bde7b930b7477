#include "curvet/curve25519.h"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <memory>

#include "bench/harness.h"
#include "curvet/opaque.h"
#include "curvet/ristretto255.h"
#include "peers/peers.h"
#include "support/bytes.h"

namespace curvet::bench {
namespace {

using test::Bytes;
using Block = std::array<uint8_t, 32>;

struct Product {
  Bytes factor, point = Bytes(32), result = Bytes(32);
};

using Multiply = int (*)(uint8_t* result, const uint8_t* factor, const uint8_t* point);

// Both sides multiply random multiples of `generator`, from bytes to bytes.
Contest Products(const char* peer, Multiply ours, Multiply theirs, const Bytes& generator) {
  test::Random random(1);
  std::vector<Product> products(Contest().inputs);
  for (Product& product : products) {
    product.factor = random.Take(32);
    product.factor[31] &= 0x0F;
    theirs(product.point.data(), random.Take(32).data(), generator.data());
    theirs(product.result.data(), product.factor.data(), product.point.data());
  }
  const auto with = [&](Multiply multiply) {
    return [products, multiply](size_t i) {
      Block result;
      return multiply(result.data(), products[i].factor.data(), products[i].point.data()) == 0 &&
             std::ranges::equal(result, products[i].result);
    };
  };
  return {.peer = peer, .ours = with(ours), .theirs = with(theirs)};
}

const Row kRistrettoMul("x86/ristretto255/mul", [] {
  Bytes generator(32);
  crypto_core_ristretto255_from_hash(generator.data(), Bytes(64, 1).data());
  const Multiply ours = [](uint8_t* result, const uint8_t* factor, const uint8_t* point) -> int {
    return curvet_ristretto255_mul(result, point, factor);
  };
  return Products("libsodium", ours, crypto_scalarmult_ristretto255, generator);
});

const Row kX25519("x86/curve25519/x25519", [] {
  Bytes generator(32);
  generator[0] = 9;
  const Multiply ours = [](uint8_t* result, const uint8_t* factor, const uint8_t* point) -> int {
    return curvet_x25519(result, factor, point);
  };
  return Products("libsodium", ours, crypto_scalarmult, generator);
});

// Section 6 of Aranha, Fouque, Qian, Tibouchi and Zapalowicz, "Binary Elligator Squared": a random
// multiple of a base, and its string. The paper finds Elligator 2 to be 35-40% quicker for a fixed
// base, and Elligator Squared 30-35% quicker for a variable one.
Contest ElligatorComparison(bool variable_base) {
  constexpr size_t kInputs = 1024;  // the number of tries varies
  test::Random random(2);
  const Bytes seeds = random.Take(32 * kInputs);
  Bytes bases(32 * kInputs);
  for (size_t i = 0; i < kInputs; i++)
    curvet_x25519_public_key(&bases[32 * i], random.Take(32).data());
  const auto with = [&](size_t size) {
    return [seeds, bases, size, variable_base](size_t i) {
      uint8_t key[32], encoded[64];
      const uint8_t* base = variable_base ? &bases[32 * i] : nullptr;
      return curvet_x25519_uniform_keygen(key, encoded, size, base, &seeds[32 * i]) == CURVET_OK;
    };
  };
  return {.peer = "our Elligator 2",
          .inputs = kInputs,
          .ours = with(CURVET_X25519_ELLIGATOR_SQUARED_SIZE),
          .theirs = with(CURVET_X25519_ELLIGATOR_2_SIZE)};
}

const Row kFixedBase("x86/uniform/curve25519_squared_fixed_base",
                     [] { return ElligatorComparison(false); });
const Row kVariableBase("x86/uniform/curve25519_squared_variable_base",
                        [] { return ElligatorComparison(true); });

// A registered user's login, recorded against each server so that it can be replayed.
struct Login {
  Bytes id, random;
  uint8_t record[CURVET_OPAQUE_RECORD_SIZE], ke1[CURVET_OPAQUE_KE1_SIZE];
  struct {
    uint8_t ke3[CURVET_OPAQUE_KE3_SIZE], session_key[CURVET_OPAQUE_SESSION_KEY_SIZE];
  } with[2];
};

struct OpaqueServers {
  enum Side { kOurs, kTheirs };

  OpaqueServers() {
    test::Random random(3);
    curvet_opaque_server_setup(setup, random.Take(CURVET_OPAQUE_SETUP_RANDOM_SIZE).data());
    peer_setup = peer_opaque_ke_setup(setup);
    ready = peer_setup != nullptr;
    for (Login& login : logins) ready = ready && Record(login, random);
  }

  bool Start(Side side, uint8_t* state, uint8_t* ke2, const Login& login) const {
    if (side == kTheirs) {
      return peer_opaque_ke_start_login(state, ke2, peer_setup, login.record, login.ke1,
                                        login.id.data(), login.random.data());
    }
    return curvet_opaque_server_start_login(state, ke2, setup, login.record, login.ke1,
                                            login.id.data(), login.id.size(), nullptr,
                                            login.random.data()) == CURVET_OK;
  }

  bool Record(Login& login, test::Random& random) const {
    login.id = random.Take(16);
    login.random = random.Take(CURVET_OPAQUE_SERVER_LOGIN_RANDOM_SIZE);
    const Bytes password = random.Take(12);
    curvet_opaque_client client;
    uint8_t request[32], reply[CURVET_OPAQUE_KE2_SIZE], stretched[64], export_key[64], state[128];
    const auto unblind = [&](curvet_opaque_client* user) {
      return curvet_opaque_client_unblind(user, stretched, reply, password.data(), password.size());
    };
    if (curvet_opaque_client_start_registration(&client, request, password.data(), password.size(),
                                                random.Take(64).data()) ||
        curvet_opaque_server_register(reply, setup, request, login.id.data(), login.id.size()) ||
        unblind(&client) ||
        curvet_opaque_client_finish_registration(&client, login.record, export_key, reply,
                                                 stretched, nullptr, random.Take(32).data()) ||
        curvet_opaque_client_start_login(&client, login.ke1, password.data(), password.size(),
                                         random.Take(128).data())) {
      return false;
    }
    for (Side side : {kOurs, kTheirs}) {
      curvet_opaque_client copy = client;
      if (!Start(side, state, reply, login) || unblind(&copy) ||
          curvet_opaque_client_finish_login(&copy, login.with[side].ke3,
                                            login.with[side].session_key, export_key, reply,
                                            stretched, nullptr)) {
        return false;
      }
    }
    return true;
  }

  // The server's whole share of one login, from bytes to bytes.
  bool Serve(Side side, size_t index) const {
    uint8_t state[CURVET_OPAQUE_SERVER_STATE_SIZE], ke2[CURVET_OPAQUE_KE2_SIZE], key[64];
    const auto& [ke3, session_key] = logins[index].with[side];
    return ready && Start(side, state, ke2, logins[index]) &&
           (side == kTheirs ? peer_opaque_ke_finish_login(key, state, ke3)
                            : curvet_opaque_server_finish_login(key, state, ke3) == CURVET_OK) &&
           std::ranges::equal(key, session_key);
  }

  uint8_t setup[CURVET_OPAQUE_SETUP_SIZE];
  const void* peer_setup;
  bool ready;
  std::vector<Login> logins = std::vector<Login>(Contest().inputs);
};

const Row kOpaqueServer("x86/login/opaque_server", [] {
  const auto servers = std::make_shared<const OpaqueServers>();
  return Contest{
      .peer = "opaque-ke",
      .ours = [servers](size_t i) { return servers->Serve(OpaqueServers::kOurs, i); },
      .theirs = [servers](size_t i) { return servers->Serve(OpaqueServers::kTheirs, i); },
  };
});

}  // namespace
}  // namespace curvet::bench
