#pragma once

#include <memory>
#include <string>

#include "access/caller.h"
#include "api/method_table.h"
#include "base/config.h"

namespace curvet {

// All that the server does, over one data directory, without its sockets. It must outlive every
// call to a method that it registered.
class Services {
 public:
  // A failure's message is for the operator.
  static absl::StatusOr<std::unique_ptr<Services>> Open(const Config& config);

  virtual ~Services() = default;

  virtual void Register(MethodTable& table) = 0;
  virtual Authenticator& authenticator() = 0;

  // The body of /.well-known/jwks.json. Reads no database.
  virtual absl::StatusOr<std::string> Jwks() const = 0;

  // OK if the server can sign: it is in touch with its database, and its signing log works.
  virtual absl::Status CheckReady() = 0;
};

}  // namespace curvet
