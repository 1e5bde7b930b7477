pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(p11kit REQUIRED IMPORTED_TARGET p11-kit-1)
find_package(SQLite3 3.37 REQUIRED)

# The migrations are compiled in. The number in a file's name is the schema version that it makes.
file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(literals "")
set(version 0)
foreach(migration IN LISTS migrations)
  math(EXPR version "${version} + 1")
  if(NOT migration MATCHES "/0*${version}_[^/]+$")
    message(FATAL_ERROR "${migration} repeats or skips a number; the next version is ${version}")
  endif()
  file(READ ${migration} sql)
  string(APPEND literals "R\"sql(${sql})sql\",\n")
endforeach()
file(CONFIGURE OUTPUT migrations.inc CONTENT "@literals@" @ONLY)

file(GLOB specs CONFIGURE_DEPENDS specs/*.inc)
list(TRANSFORM specs REPLACE "(.+)" "#include \"\\1\"\n")
list(JOIN specs "" specs)
file(CONFIGURE OUTPUT specs.inc CONTENT "@specs@" @ONLY)

server_library(store
  PUBLIC absl::time server_base
  PRIVATE PkgConfig::libpq PkgConfig::p11kit PkgConfig::sodium SQLite::SQLite3 ${CMAKE_DL_LIBS})
target_include_directories(server_store PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
