#pragma once

#include <chrono>

#include "base/settings.h"
#include "crypto/formats/limits.h"

namespace curvet {

struct SigningLogSettings {
  uint32_t file_bytes = 64 << 20;
  uint32_t free_disk_bytes = 512 << 20;  // and at most a tenth of the volume
  std::chrono::seconds retention = kForEver;
};

struct KeySettings : KeyFileLimits {
  uint32_t rsa_threads = 1;
  uint32_t cached_keys = 100'000;
  uint32_t verify_versions = 100;
  // Random nonces allow 2^32 (NIST SP 800-38D). The rest is for those that we cannot count: before
  // an import, or between a backup and its restore.
  uint32_t key_encryptions = 1 << 30;
  SigningLogSettings log;
  std::chrono::seconds key_recovery_period{7 * 24 * 60 * 60};
  std::chrono::seconds shortest_rotation_period{60 * 60};
  uint32_t oprf_evaluations = 100'000;  // for each API token, in one period
  std::chrono::seconds oprf_period{60 * 60};

  Settings Bind() {
    return {
        setting::Number("rsa_threads", rsa_threads, "Threads for each RSA signature", 1, 2),
        setting::Number("limits.imported_key_bytes", imported_key_bytes, "An imported key"),
        setting::Number("limits.scrypt_cost", scrypt_cost, "N * r * p of an imported key's scrypt"),
        setting::Number("limits.pbkdf2_rounds", pbkdf2_rounds,
                        "Rounds of an imported key's PBKDF2"),
        setting::Number("limits.bcrypt_rounds", bcrypt_rounds, "Rounds of an imported OpenSSH key"),
        setting::Number("limits.cached_keys", cached_keys, "Keys kept ready in memory"),
        setting::Number("limits.verify_versions", verify_versions,
                        "Versions of a key that are tried for one signature"),
        setting::Number("limits.key_encryptions", key_encryptions,
                        "By one version, before its key rotates itself", 16),
        setting::Number("limits.signing_log_bytes", log.file_bytes,
                        "The signing log, before it is archived", 1024),
        setting::Number("limits.free_disk_bytes", log.free_disk_bytes,
                        "What signing leaves free for the database"),
        setting::Retention("limits.signing_log_retention", log.retention,
                           "Until an archive of the signing log is deleted"),
        setting::Duration("limits.key_recovery_period", key_recovery_period,
                          "For a key's deletion to be undone"),
        setting::Duration("limits.shortest_rotation_period", shortest_rotation_period,
                          "Between a key's scheduled rotations"),
        setting::Number("limits.oprf_evaluations", oprf_evaluations,
                        "For each token, in one period"),
        setting::Duration("limits.oprf_period", oprf_period,
                          "Until a token's OPRF quota is renewed"),
    };
  }
};

}  // namespace curvet
