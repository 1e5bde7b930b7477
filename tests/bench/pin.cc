// All of the server's arithmetic for one login in the balanced mode, bytes in and bytes out.
#include "curvet/pin.h"

#include <array>
#include <memory>
#include <stdexcept>

#include "bench/harness.h"
#include "support/bytes.h"

extern "C" {
int blst_p1_uncompress(void* affine, const uint8_t* in);
decltype(blst_p1_uncompress) blst_p2_uncompress;
void blst_miller_loop(void* f, const void* q_affine, const void* p_affine);
void blst_final_exp(void* r, const void* f);
}

namespace curvet::bench {
namespace {

using test::Bytes;
using BlstValue = std::array<uint64_t, 72>;

constexpr uint8_t kRealm[] = "example.org", kPin[] = {'0', '4', '8', '2', '1', '3'};

void Require(curvet_status status) {
  if (status != CURVET_OK) throw std::runtime_error("cannot prepare a PIN login");
}

struct Login {
  Login(test::Random& random, const curvet_pin_server& server)
      : user(random.Take(36)), id(random.Take(16)), nonces(random.Take(96)), jwt(random.Take(512)) {
    const curvet_pin_login login = View();
    uint8_t token[CURVET_PIN_TOKEN_SIZE], verifier[CURVET_PIN_VERIFIER_SIZE];
    uint8_t state[CURVET_PIN_SERVER_STATE_SIZE], reply[CURVET_PIN_MAX_REPLY_SIZE];
    curvet_pin_client client;
    Require(curvet_pin_self_issue(token, verifier, &login.identity, kPin, sizeof kPin,
                                  random.Take(48).data()));
    Require(curvet_pin_make_record(record, verifier, 1));
    Require(curvet_pin_client_start(&client, request, &login, token, kPin, sizeof kPin,
                                    random.Take(96).data()));
    Require(curvet_pin_server_start(state, reply, &server, &login, request, nonces.data()));
    Require(curvet_pin_client_prove(&client, proof, &login, reply));
    blst_p1_uncompress(&p, request);
    blst_p2_uncompress(&q, verifier);
    paired = Pair();
  }

  curvet_pin_login View() const {
    return {{kRealm, sizeof kRealm - 1, user.data(), user.size(), id.data()},
            CURVET_PIN_BALANCED,
            nullptr,
            0};
  }

  bool Serve(const curvet_pin_server& server) const {
    const curvet_pin_login login = View();
    uint8_t state[CURVET_PIN_SERVER_STATE_SIZE], reply[CURVET_PIN_MAX_REPLY_SIZE];
    Bytes sealed(jwt.size() + CURVET_PIN_SEAL_OVERHEAD);
    curvet_pin_session session;
    return curvet_pin_server_start(state, reply, &server, &login, request, nonces.data()) ==
               CURVET_OK &&
           curvet_pin_server_finish(&session, state, record, proof) == CURVET_OK &&
           curvet_pin_server_seal(reply, sealed.data(), &session, jwt.data(), jwt.size()) ==
               CURVET_OK;
  }

  BlstValue Pair() const {
    BlstValue f, r;
    blst_miller_loop(&f, &q, &p);
    blst_final_exp(&r, &f);
    return r;
  }

  Bytes user, id, nonces, jwt;
  uint8_t record[CURVET_PIN_RECORD_SIZE]{}, request[CURVET_PIN_MAX_REQUEST_SIZE]{};
  uint8_t proof[CURVET_PIN_PROOF_SIZE]{};
  BlstValue p{}, q{}, paired{};
};

const Row kServer("x86/login/pin_server", [] {
  const auto server = std::make_shared<curvet_pin_server>();
  curvet_pin_server_init(server.get(), kRealm, sizeof kRealm - 1);
  const auto logins = std::make_shared<std::vector<Login>>();
  test::Random random(7);
  for (int i = 0; i < 32; i++) logins->emplace_back(random, *server);
  return Contest{
      .peer = "one blst pairing",
      .inputs = logins->size(),
      .ours = [server, logins](size_t i) { return (*logins)[i].Serve(*server); },
      .theirs = [logins](size_t i) { return (*logins)[i].Pair() == (*logins)[i].paired; },
  };
});

}  // namespace
}  // namespace curvet::bench
