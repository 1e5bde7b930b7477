set(cargo_dir ${CMAKE_CURRENT_BINARY_DIR}/cargo)
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(cargo_dir $ENV{CARGO_TARGET_DIR})
endif()

# Makes a library target of the crate in `folder`. The further arguments are the command that builds
# it, and `built` is what that leaves.
function(add_rust_peers name folder built)
  set(archive ${CMAKE_CURRENT_BINARY_DIR}/lib${name}.a)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/src/*.rs)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${ARGN} --locked --quiet --target-dir ${cargo_dir}
    COMMAND ${CMAKE_COMMAND} -E copy ${cargo_dir}/${built} ${archive}
    DEPENDS ${folder}/Cargo.toml ${folder}/Cargo.lock .cargo/config.toml ${modules}
    WORKING_DIRECTORY ${folder}
    COMMENT "Building the Rust library ${name}")
  add_custom_target(${name}_archive DEPENDS ${archive})

  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}_archive)
  target_link_libraries(${name} INTERFACE ${archive} pthread dl m)
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_rust_peers(peers ${here} release/libpeers.a cargo build --release)
add_rust_peers(fastest ${here}/fastest release/libfastest.a cargo build --release)

# Tests need few peers, and no speed. mcl insists on -O3, which is quick enough without inlining.
add_rust_peers(test_peers ${here} debug/libpeers.a
  ${CMAKE_COMMAND} -E env CXXFLAGS=-fno-inline cargo build --no-default-features)
