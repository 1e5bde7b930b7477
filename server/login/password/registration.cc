#include "login/password/registration.h"

#include "base/errors.h"
#include "curvet/opaque.h"
#include "login/password/keys.h"
#include "store/flows.h"

namespace curvet {
namespace {

using store::Transaction;

constexpr size_t kCredentialIdSize = 32;
constexpr size_t kMaxWrappedKeySize = 512;

Authority ReadAuthority(store::FieldReader& flow) {
  return {std::string(flow.Bytes()), std::string(flow.Bytes())};
}

}  // namespace

absl::Status CheckRecord(std::string_view record) {
  RETURN_IF_ERROR(CheckSize("registration_record", record, CURVET_OPAQUE_RECORD_SIZE));
  if (curvet_opaque_check_record(In(record)) == CURVET_OK) return absl::OkStatus();
  return InvalidPoint("registration_record");
}

absl::StatusOr<RegistrationReply> BeginRegistration(
    store::Store& store, const KsfConfig& ksf, std::string_view kind, std::string_view request,
    absl::FunctionRef<absl::StatusOr<Authority>(Transaction&)> authorise) {
  RETURN_IF_ERROR(CheckSize("registration_request", request, CURVET_OPAQUE_REQUEST_SIZE));
  Authority authority;
  ASSIGN_OR_RETURN(const OpaqueSetups setups,
                   store.ReadValue([&](Transaction& tx) -> absl::StatusOr<OpaqueSetups> {
                     tx.sql.ReadAhead([&] { OpaqueSetups::Read(tx).IgnoreError(); });
                     ASSIGN_OR_RETURN(authority, authorise(tx));
                     return OpaqueSetups::Read(tx);
                   }));
  const int64_t version = setups.current_version();
  ASSIGN_OR_RETURN(const Secret setup, setups.Find(version));

  // The ID selects the OPRF key. One derived from the name would answer uncounted guesses here.
  const std::string id = RandomBytes(kCredentialIdSize);
  std::string response(CURVET_OPAQUE_RESPONSE_SIZE, '\0');
  if (curvet_opaque_server_register(Out(response), In(setup), In(request), In(id), id.size()) !=
      CURVET_OK) {
    return InvalidPoint("registration_request");
  }

  const Secret flow = store::Encode(
      {authority.subject, authority.proof, id, version, ksf.memory_kib, ksf.passes, ksf.lanes});
  ASSIGN_OR_RETURN(std::string flow_id,
                   store.WriteValue(store::Scope::Nothing(), [&](Transaction& tx) {
                     return store::StartFlow(tx, kind, flow, store.config().flow_lifetime);
                   }));
  return RegistrationReply{std::move(flow_id), std::move(response), ksf};
}

absl::Status CompleteRegistration(
    store::Store& store, std::string_view kind, const RegistrationUpload& upload,
    absl::FunctionRef<absl::Status(Transaction&, const Authority&, rows::PasswordCredential&)> save,
    const Narrowing& narrowing) {
  absl::Status checked = CheckRecord(upload.record);
  if (upload.wrapped_data_key.size() > kMaxWrappedKeySize) {
    checked.Update(InvalidField("wrapped_data_key", "must have at most 512 bytes"));
  }
  const auto finish = [&](Transaction& tx, std::string_view flow) -> absl::Status {
    RETURN_IF_ERROR(checked);
    store::FieldReader reader(flow);
    const Authority authority = ReadAuthority(reader);
    rows::PasswordCredential credential;
    credential.credential_id = reader.Bytes();
    credential.opaque_key_version = reader.Int();
    credential.ksf.memory_kib = reader.Int();
    credential.ksf.passes = reader.Int();
    credential.ksf.lanes = reader.Int();
    credential.record = upload.record;
    credential.wrapped_data_key = upload.wrapped_data_key;
    ASSIGN_OR_RETURN(const OpaqueSetups setups, OpaqueSetups::Read(tx));
    if (!setups.Has(credential.opaque_key_version)) {
      return Error(absl::StatusCode::kNotFound, "FLOW_NOT_FOUND",
                   "the server's key was replaced meanwhile; start again", "flow_id");
    }
    return save(tx, authority, credential);
  };
  const auto scope_of = [&](std::string_view flow) {
    store::FieldReader reader(flow);
    return narrowing.scope ? narrowing.scope(ReadAuthority(reader)) : store::Scope::Everything();
  };
  const auto reads = [&](Transaction& tx, std::string_view flow) {
    store::FieldReader reader(flow);
    OpaqueSetups::Read(tx).IgnoreError();
    if (narrowing.reads) narrowing.reads(tx, ReadAuthority(reader));
  };
  return store::FinishFlow(store, kind, upload.flow_id, scope_of, finish, reads);
}

}  // namespace curvet
