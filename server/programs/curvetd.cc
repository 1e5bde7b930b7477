#include "access/module.h"
#include "access/workloads/module.h"
#include "curves/module.h"
#include "devices/module.h"
#include "faces/oidc/module.h"
#include "faces/vault/module.h"
#include "identity/module.h"
#include "keys/module.h"
#include "login/modules.h"  // which CMake makes, of each folder's module.h
#include "outbox/couriers.h"
#include "programs/program.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a bug should abort
  using namespace curvet;
  Program program("curvetd");
  auto& access = program.Add<AccessModule>();
  auto& keys = program.Add<KeysModule>(access);
  program.Add<CurvesModule>();
  auto& identity = program.Add<IdentityModule>(access);
  program.Add<PasswordModule>(identity);
  program.Add<PinModule>(identity);
  program.Add<DevicesModule>(identity);
  program.Add<OidcModule>(identity);
  const std::vector own_issuers = {&identity.settings().token_issuer, &identity.site().public_url};
  auto& workloads = program.Add<WorkloadsModule>(access, FetchDocument, own_issuers);
  program.Add<VaultModule>(keys, workloads);
  return program.Main({argv + 1, argv + argc});
}
