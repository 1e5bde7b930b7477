#pragma once

#include "access/api_tokens.h"
#include "access/workloads/exchange.h"
#include "rpc/module.h"

namespace curvet::workloads {

// Adds the methods of WorkloadService. All of these must outlive the host.
void Serve(Host& host, ApiTokens& tokens, Roles& roles, Issuers& issuers, Exchange& exchange);

}  // namespace curvet::workloads
