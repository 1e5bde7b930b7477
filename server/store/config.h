// Where a deployment is stored, and the store's limits.
#pragma once

#include <chrono>
#include <map>
#include <string>

#include "base/data_dir.h"
#include "base/settings.h"

namespace curvet::store {

struct Config {
  std::string data_dir = DefaultDataDir();
  std::string database;            // empty: SQLite in data_dir
  std::string master_key_file;     // empty: master.key in data_dir
  std::string master_key_command;  // in place of the file
  std::string master_key_hsm;      // the same
  std::string admin_token_file;    // empty: admin-token in data_dir
  std::string realm;               // empty: the stored one, or a default at the first start
  std::chrono::seconds master_key_timeout{20};
  std::chrono::seconds flow_lifetime{120};
  std::chrono::seconds database_grace{10};  // how long caches answer while the database does not
  std::chrono::seconds request_id_lifetime{24 * 60 * 60};
  std::chrono::seconds clock_hold{60 * 60};  // how long a clock that has jumped is in doubt

  std::chrono::seconds audit_retention = kForEver;
  uint32_t database_connections = 13;

  // Every duration among the program's settings, by key, for the tables' TimeBounds.
  std::map<std::string, std::chrono::seconds> durations;

  Settings Bind() {
    return {
        setting::Path("data_dir", data_dir, "Where the server keeps its files"),
        setting::Text("database", database, "A postgresql:// URL; by default SQLite in data_dir"),
        setting::Path("master_key_file", master_key_file, "By default master.key in data_dir"),
        setting::Text("master_key_command", master_key_command,
                      "Or a shell command that prints the master key"),
        setting::Text("master_key_hsm", master_key_hsm,
                      "Or the pkcs11: URI of a key that wraps it"),
        setting::Path("admin_token_file", admin_token_file,
                      "For the first start; by default admin-token in data_dir"),
        setting::Text("realm", realm, "The deployment's name; the first start stores it"),
        setting::Duration("limits.master_key_timeout", master_key_timeout,
                          "For the master key's command or HSM to answer"),
        setting::Duration("limits.flow_lifetime", flow_lifetime, "From a Start to its Finish"),
        setting::Duration("limits.database_grace", database_grace,
                          "For caches to answer without the database"),
        setting::Duration("limits.request_id_lifetime", request_id_lifetime,
                          "For a change to be retried safely"),
        setting::Retention("limits.audit_retention", audit_retention,
                           "Until an audit entry is deleted"),
        setting::Number("limits.database_connections", database_connections,
                        "Connections to PostgreSQL"),
        setting::Duration("limits.clock_hold", clock_hold,
                          "For nothing to be destroyed after the clock jumps"),
    };
  }
};

}  // namespace curvet::store
