#include "curvet/pin.h"

#include <gtest/gtest.h>

#include <memory>

#include "core/bls12_381/support.h"
#include "curvet/chacha20poly1305.h"
#include "curvet/sha2.h"

namespace curvet::test {
namespace {

constexpr curvet_pin_mode kB = CURVET_PIN_BALANCED, kU = CURVET_PIN_EXPERIMENTAL_UNBALANCED;

Bytes Nonces(int first, int second = 0) {
  return Join(BigEndian(first, 48), BigEndian(second, 48));
}

struct Account {
  Bytes realm = FromText("example.org"), user = FromText("alice");
  Bytes id = FromHex("000102030405060708090a0b0c0d0e0f"), pin = FromText("012345");
  Bytes token = Bytes(48), verifier = Bytes(96), record = Bytes(192);

  curvet_pin_identity identity() const {
    return {realm.data(), realm.size(), user.data(), user.size(), id.data()};
  }

  curvet_status Enrol(const Bytes& random = Nonces(7)) {
    const curvet_pin_identity who = identity();
    const curvet_status status = curvet_pin_self_issue(token.data(), verifier.data(), &who,
                                                       pin.data(), pin.size(), random.data());
    return status != CURVET_OK ? status : curvet_pin_make_record(record.data(), verifier.data(), 1);
  }

  std::string Recover(size_t max_digits) const {
    const curvet_pin_identity who = identity();
    Bytes hint(CURVET_PIN_HINT_SIZE), found(CURVET_PIN_MAX_DIGITS);
    size_t len = 0;
    EXPECT_EQ(curvet_pin_recovery_hint(hint.data(), record.data(), &who), CURVET_OK);
    const curvet_status status =
        curvet_pin_recover(found.data(), &len, &who, token.data(), hint.data(), max_digits,
                           std::make_unique<curvet_pin_recovery_scratch>().get());
    return status == CURVET_OK ? std::string(found.data(), found.data() + len) : "none";
  }
};

Account Enrolled() {
  Account account;
  EXPECT_EQ(account.Enrol(), CURVET_OK);
  return account;
}

// One login, a step at a time.
struct Exchange {
  Exchange(Account held, curvet_pin_mode chosen) : account(std::move(held)), mode(chosen) {}

  curvet_pin_login login(const Bytes& binding = {}) const {
    return {account.identity(), mode, binding.data(), binding.size()};
  }
  curvet_status Start(const Bytes& random = Nonces(2, 3)) {
    const curvet_pin_login what = login();
    return curvet_pin_client_start(&client, request.data(), &what, account.token.data(),
                                   account.pin.data(), account.pin.size(), random.data());
  }
  curvet_status Reply(Bytes random = {}) {
    if (random.empty()) random = mode == kB ? Nonces(3, 5) : Nonces(5);
    const auto server = std::make_unique<curvet_pin_server>();
    curvet_pin_server_init(server.get(), account.realm.data(), account.realm.size());
    const curvet_pin_login what = login(server_binding);
    return curvet_pin_server_start(state.data(), reply.data(), server.get(), &what, request.data(),
                                   random.data());
  }
  curvet_status Prove() {
    const curvet_pin_login what = login();
    return curvet_pin_client_prove(&client, proof.data(), &what, reply.data());
  }
  curvet_status Check() {
    return curvet_pin_server_finish(&session, state.data(), account.record.data(), proof.data());
  }
  curvet_status Seal() {
    return curvet_pin_server_seal(server_proof.data(), sealed.data(), &session, message.data(),
                                  message.size());
  }
  curvet_status Open() {
    return curvet_pin_client_finish(&client, opened.data(), server_proof.data(), sealed.data(),
                                    sealed.size());
  }
  curvet_status Verdict() {
    EXPECT_EQ(Start(), CURVET_OK);
    EXPECT_EQ(Reply(), CURVET_OK);
    EXPECT_EQ(Prove(), CURVET_OK);
    return Check();
  }

  Account account;
  curvet_pin_mode mode;
  curvet_pin_client client{};
  curvet_pin_session session{};
  Bytes request = Bytes(curvet_pin_request_size(mode)), reply = Bytes(curvet_pin_reply_size(mode));
  Bytes state = Bytes(CURVET_PIN_SERVER_STATE_SIZE), proof = Bytes(32), server_proof = Bytes(32);
  Bytes message = FromText("token"), sealed = Bytes(21), opened = Bytes(5), server_binding;
};

Bytes Transcript(const Exchange& e) {
  const Bytes all = Join(e.request, e.reply);
  const auto part = [&](int from, int to) { return Bytes(all.begin() + from, all.begin() + to); };
  const int second_end = e.mode == kB ? 144 : 96;
  Bytes input, digest(32);
  for (const Bytes& item : {FromText(e.mode == kB ? "CURVET-2FA-V1-B" : "CURVET-2FA-V1-U"),
                            e.account.realm, e.account.user, e.account.id, Bytes(), part(0, 48),
                            part(48, second_end), part(second_end, static_cast<int>(all.size()))}) {
    input = Join(Join(input, BigEndian(item.size(), 2)), item);
  }
  curvet_sha256(digest.data(), input.data(), input.size());
  return digest;
}

class PinLogin : public testing::TestWithParam<curvet_pin_mode> {};
INSTANTIATE_TEST_SUITE_P(BothModes, PinLogin, testing::Values(kB, kU));

// The values come from models over py_ecc and arkworks.
TEST_P(PinLogin, MatchesTheVectors) {
  const bool balanced = GetParam() == kB;
  Exchange e(Enrolled(), GetParam());
  EXPECT_EQ(ToHex(e.account.token),
            "8706da4ad31ed9de2d73c618c85a6bef9a4ae26c61846eaa7bde93144af4dcd0"
            "9e031ff0697cbdb4cc83a8d46aeaa9f5");
  ASSERT_EQ(e.Verdict(), CURVET_OK);
  ASSERT_EQ(e.Seal(), CURVET_OK);
  EXPECT_EQ(ToHex(e.proof),
            balanced ? "301e1db55f3f59c1b25d623df0c604e6a62127808801481419d47a110ed7d750"
                     : "48c2dd93c68a80a6624b4b044a8c412abed2cc935eeb570810956dd20e923c94");
  EXPECT_EQ(ToHex(e.server_proof),
            balanced ? "3c707915fc5f87f8d7210eba0161c4ee57913145abb640639fdd7e73218601fa"
                     : "5fcdec7d35eae58ffc08da228e76a5598992d6fc8c2f7832693d47f0476d049c");
  const Bytes key =
      FromHex(balanced ? "39b52f10a884fa5dab3b361838bce369737ac23a2371ff1613b921329a42ef3f"
                       : "901851c2dc7e05544d1225c6a0f940169f43fdab81239259267435d12154642d");
  Bytes expected(e.sealed.size());
  curvet_chacha20poly1305_seal(expected.data(), key.data(), Bytes(12).data(), Transcript(e).data(),
                               32, e.message.data(), e.message.size());
  EXPECT_EQ(e.sealed, expected);
  ASSERT_EQ(e.Open(), CURVET_OK);
  EXPECT_EQ(e.opened, e.message);
}

TEST_P(PinLogin, AgreesForRandomSecrets) {
  Random random(7);
  for (int round = 0; round < 10; round++) {
    Account account;
    account.id = random.Take(16);
    account.pin = random.Take(4 + round % 5);
    for (uint8_t& digit : account.pin) digit = '0' + digit % 10;
    ASSERT_EQ(account.Enrol(random.Take(48)), CURVET_OK);
    Exchange e(account, GetParam());
    ASSERT_EQ(e.Start(random.Take(96)), CURVET_OK);
    ASSERT_EQ(e.Reply(random.Take(96)), CURVET_OK);
    ASSERT_EQ(e.Prove(), CURVET_OK);
    EXPECT_EQ(e.Check(), CURVET_OK);
  }
}

TEST_P(PinLogin, AWrongPinGetsNothing) {
  for (const char* pin : {"012346", "12345", "0012345", "112345"}) {
    Exchange e(Enrolled(), GetParam());
    e.account.pin = FromText(pin);
    EXPECT_EQ(e.Verdict(), CURVET_BAD_TAG) << pin;
    EXPECT_EQ(e.Seal(), CURVET_BAD_STATE);
    EXPECT_EQ(Join(e.server_proof, e.sealed), Bytes(53));
  }
}

TEST_P(PinLogin, IsBoundToTheIdentityAndTheChannel) {
  for (Bytes Account::* field : {&Account::realm, &Account::user, &Account::id}) {
    Exchange e(Enrolled(), GetParam());
    (e.account.*field)[0] ^= 1;
    EXPECT_EQ(e.Verdict(), CURVET_BAD_TAG);
  }
  Exchange relayed(Enrolled(), GetParam());
  relayed.server_binding = Bytes(32, 1);
  EXPECT_EQ(relayed.Verdict(), CURVET_BAD_TAG);
}

TEST_P(PinLogin, TheClientChecksTheServer) {
  for (Bytes Exchange::* field : {&Exchange::server_proof, &Exchange::sealed}) {
    Exchange e(Enrolled(), GetParam());
    ASSERT_EQ(e.Verdict(), CURVET_OK);
    ASSERT_EQ(e.Seal(), CURVET_OK);
    (e.*field).back() ^= 1;
    EXPECT_EQ(e.Open(), CURVET_BAD_TAG);
    EXPECT_EQ(e.opened, Bytes(5));
  }
}

TEST_P(PinLogin, EachStepWorksOnceAndInOrder) {
  Exchange e(Enrolled(), GetParam());
  EXPECT_EQ(e.Prove(), CURVET_BAD_STATE);
  EXPECT_EQ(e.Check(), CURVET_BAD_STATE);
  EXPECT_EQ(e.Open(), CURVET_BAD_STATE);
  ASSERT_EQ(e.Verdict(), CURVET_OK);
  EXPECT_EQ(e.Prove(), CURVET_BAD_STATE);
  EXPECT_EQ(e.Seal(), CURVET_OK);
  EXPECT_EQ(e.Seal(), CURVET_BAD_STATE);
  EXPECT_EQ(e.Start(Nonces(0)), CURVET_BAD_SCALAR);
}

// The identity, no flags, x too large, and points of the curve outside the subgroup or of none.
std::vector<Bytes> BadPoints(size_t size) {
  std::vector<Bytes> points = {Join({0xC0}, Bytes(size - 1)), Bytes(size),
                               Join({0x9F}, Bytes(size - 1, 0xFF))};
  for (int x = 0; x < 6; x++) points.push_back(Join({0x80}, BigEndian(x, size - 1)));
  return points;
}

TEST_P(PinLogin, TheServerRefusesBadPoints) {
  for (size_t at = 0; at < curvet_pin_request_size(GetParam()); at += 48) {
    for (const Bytes& point : BadPoints(48)) {
      Exchange e(Enrolled(), GetParam());
      ASSERT_EQ(e.Start(), CURVET_OK);
      std::ranges::copy(point, &e.request[at]);
      EXPECT_EQ(e.Reply(), CURVET_BAD_POINT) << ToHex(point);
      EXPECT_EQ(e.reply, Bytes(e.reply.size()));
    }
  }
}

void ExpectRefusedReply(curvet_pin_mode mode, size_t at, const Bytes& element) {
  Exchange e(Enrolled(), mode);
  ASSERT_EQ(e.Start(), CURVET_OK);
  ASSERT_EQ(e.Reply(), CURVET_OK);
  std::ranges::copy(element, &e.reply[at]);
  EXPECT_EQ(e.Prove(), CURVET_BAD_POINT) << ToHex(element);
  EXPECT_EQ(e.proof, Bytes(32));
}

TEST(Pin, TheClientRefusesBadPoints) {
  for (const Bytes& point : BadPoints(96)) ExpectRefusedReply(kB, 0, point);
  for (const Bytes& point : BadPoints(48)) ExpectRefusedReply(kB, 96, point);
}

TEST(Pin, TheClientRefusesElementsOutsideGt) {
  curvet_bls12_381_gt any{}, power{};
  any.opaque[0] = any.opaque[36] = any.opaque[48] = 1;
  mpz_class exponent;
  mpz_pow_ui(exponent.get_mpz_t(), kP.get_mpz_t(), 12);
  exponent = (exponent - 1) / 4513;
  power = any;
  for (size_t bit = mpz_sizeinbase(exponent.get_mpz_t(), 2) - 1; bit-- > 0;) {
    curvet_bls12_381_gt_mul(&power, &power, &power);
    if (mpz_tstbit(exponent.get_mpz_t(), bit)) curvet_bls12_381_gt_mul(&power, &power, &any);
  }
  ASSERT_FALSE(curvet_bls12_381_gt_is_one(&power));
  Bytes of_order_4513(576);
  curvet_bls12_381_gt_encode(of_order_4513.data(), &power);
  ExpectRefusedReply(kU, 0, of_order_4513);
  for (const mpz_class& first :
       {mpz_class(0), mpz_class(1), mpz_class(kP - 1), mpz_class(kP + 1)}) {
    ExpectRefusedReply(kU, 0, Join(BigEndian(first, 48), Bytes(528)));
  }
}

TEST(Pin, EnrolmentRefusesBadInput) {
  Account account;
  for (const Bytes& point : BadPoints(96)) {
    EXPECT_EQ(curvet_pin_make_record(account.record.data(), point.data(), 1), CURVET_BAD_POINT);
  }
  EXPECT_EQ(account.Enrol(Nonces(0)), CURVET_BAD_SCALAR);
  for (const char* pin : {"", "123", "123456789", "12 34", "123:", "123/", "-1234"}) {
    account.pin = FromText(pin);
    EXPECT_EQ(account.Enrol(), CURVET_BAD_ARGUMENT) << pin;
  }
}

TEST(Pin, TwoIssuersAddUpToOneSecret) {
  const Account whole = Enrolled();
  const curvet_pin_identity who = whole.identity();
  Bytes for_client(96), for_server(192), token(48), record(192);
  const auto issue = [&](size_t i, const mpz_class& part) {
    const Bytes secret = BigEndian(part, 32);
    ASSERT_EQ(curvet_pin_issue_client_share(&for_client[48 * i], secret.data(), &who), CURVET_OK);
    ASSERT_EQ(
        curvet_pin_issue_server_share(&for_server[96 * i], secret.data(), who.realm, who.realm_len),
        CURVET_OK);
  };
  const auto combine = [&](curvet_status expected) {
    EXPECT_EQ(curvet_pin_token_from_shares(token.data(), for_client.data(), 2, &who,
                                           whole.pin.data(), whole.pin.size()),
              expected);
    EXPECT_EQ(curvet_pin_make_record(record.data(), for_server.data(), 2), expected);
  };
  issue(0, kOrder - 100);
  issue(1, 107);
  combine(CURVET_OK);
  EXPECT_EQ(token, whole.token);
  EXPECT_EQ(record, whole.record);
  issue(1, 100);
  combine(CURVET_BAD_POINT);
}

TEST(Pin, RecoveryFindsThePin) {
  for (const std::string pin : {"0000", "9999", "00000", "012345", "999999", "99999999"}) {
    Account account;
    account.pin = FromText(pin);
    ASSERT_EQ(account.Enrol(), CURVET_OK);
    EXPECT_EQ(account.Recover(std::max<size_t>(pin.size(), 6)), pin);
  }
  Account account = Enrolled();
  EXPECT_EQ(account.Recover(5), "none");
  account.user = FromText("bob");
  EXPECT_EQ(account.Recover(6), "none");
}

TEST(Pin, KnowsCommonPins) {
  const auto common = [](std::string_view pin) {
    return curvet_pin_is_common(FromText(pin).data(), pin.size());
  };
  for (const char* pin : {"0000", "1234", "012345", "7890", "654321", "121212", "123123", "112233",
                          "2580", "0852", "159753", "12341234"}) {
    EXPECT_TRUE(common(pin)) << pin;
  }
  for (const char* pin : {"0739", "048213", "1235", "00731942"}) EXPECT_FALSE(common(pin)) << pin;
}

}  // namespace
}  // namespace curvet::test
