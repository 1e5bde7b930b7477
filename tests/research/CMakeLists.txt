file(GLOB sources CONFIGURE_DEPENDS *.cc)
if(CURVET_SANITIZE) # That build would compile the Rust peers again, and has other stack frames.
  list(FILTER sources EXCLUDE REGEX "_mcl_test|wiping_test")
else()
  set(rust_peers test_peers)
endif()
curvet_test_program(research_test EVERY_BACK_END NOT_QUICK
  SOURCES ${sources} ../support/rsa_key.cc
  LIBRARIES curvet::research circl ${rust_peers} OpenSSL::Crypto gmpxx gmp)
# CTIDH's and SIDH's headers instantiate one template with different macros.
set_target_properties(research_test PROPERTIES UNITY_BUILD OFF)
