#include "rpc/json_printer.h"

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/util/json_util.h>

#include <nlohmann/json.hpp>

#include "base/json_options.h"
#include "curvet/v1/admin.pb.h"
#include "curvet/v1/device.pb.h"
#include "curvet/v1/key.pb.h"
#include "curvet/v1/pin.pb.h"
#include "curvet/v1/signing.pb.h"
#include "support/bytes.h"

namespace curvet {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

std::string RandomText(test::Random& random) {
  constexpr std::string_view kPieces[] = {"a",    "{",      "\"",     "\\",         "<",      "\n",
                                          "\x7f", "\u00e9", "\u2028", "\U0001f511", {"\0", 1}};
  std::string text;
  while (random.Below(4) != 0) text += kPieces[random.Below(std::size(kPieces))];
  return text;
}

void Fill(pb::Message& message, test::Random& random);

void AddValue(pb::Message& message, const Field* field, test::Random& random) {
  const pb::Reflection& r = *message.GetReflection();
  const bool repeated = field->is_repeated();
  if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
    Fill(repeated ? *r.AddMessage(&message, field) : *r.MutableMessage(&message, field), random);
  } else if (field->cpp_type() == Field::CPPTYPE_STRING) {
    const test::Bytes bytes = random.Take(random.Below(7));
    const std::string value = field->type() == Field::TYPE_BYTES
                                  ? std::string(bytes.begin(), bytes.end())
                                  : RandomText(random);
    repeated ? r.AddString(&message, field, value) : r.SetString(&message, field, value);
  } else if (field->cpp_type() == Field::CPPTYPE_UINT32) {
    const auto value = static_cast<uint32_t>(random.Next());
    repeated ? r.AddUInt32(&message, field, value) : r.SetUInt32(&message, field, value);
  } else if (field->cpp_type() == Field::CPPTYPE_BOOL && !repeated) {
    r.SetBool(&message, field, random.Below(2) == 0);
  } else if (field->name() == "seconds") {
    r.SetInt64(&message, field, static_cast<int64_t>(random.Below(uint64_t{1} << 37)));
  } else if (field->name() == "nanos") {
    r.SetInt32(&message, field, static_cast<int32_t>(random.Below(1000) * 1'000'000));
  }
}

void Fill(pb::Message& message, test::Random& random) {
  const pb::Descriptor& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); i++) {
    if (type.field(i)->is_map()) continue;
    for (uint64_t n = random.Below(3); n > 0; n--) AddValue(message, type.field(i), random);
  }
}

TEST(JsonPrinter, AgreesWithProtobuf) {
  test::Random random(1);
  const auto options = ApiJsonOptions();
  for (const pb::Descriptor* sample :
       {v1::CreateTicketResponse::descriptor(), v1::FinishLoginResponse::descriptor(),
        v1::GetDeviceResponse::descriptor(), v1::GetKeyResponse::descriptor(),
        v1::PinServiceFinishLoginResponse::descriptor(), v1::SignResponse::descriptor()}) {
    for (int i = 0; i < 20 * sample->file()->message_type_count(); i++) {
      const pb::Descriptor* type = sample->file()->message_type(i / 20);
      const std::unique_ptr<pb::Message> message(
          pb::MessageFactory::generated_factory()->GetPrototype(type)->New());
      if (i % 20 != 0) Fill(*message, random);
      std::string expected;
      ASSERT_TRUE(pb::util::MessageToJsonString(*message, &expected, options).ok());
      ASSERT_EQ(nlohmann::json::parse(PrintJson(*message).value_or("")),
                nlohmann::json::parse(expected))
          << type->name();
    }
  }
}

TEST(JsonPrinter, RefusesATimeThatJsonCannotHold) {
  v1::CreateTicketResponse response;
  response.mutable_expire_time()->set_seconds(INT64_MAX);
  EXPECT_EQ(PrintJson(response), std::nullopt);
}

}  // namespace
}  // namespace curvet
