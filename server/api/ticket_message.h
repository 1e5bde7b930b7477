#pragma once

#include "api/timestamp.h"
#include "base/errors.h"
#include "login/accounts.h"

namespace curvet {

template <class Response>
absl::StatusOr<Response> TicketResponse(const absl::StatusOr<IssuedTicket>& issued) {
  RETURN_IF_ERROR(issued.status());
  Response response;
  response.set_ticket(issued->ticket);
  response.set_username(issued->username);
  SetTimestamp(response.mutable_expire_time(), issued->expire_time);
  return response;
}

}  // namespace curvet
