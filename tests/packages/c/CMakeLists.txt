# A user's project: it takes curvet from the git URL in CURVET_URL, or else from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(CURVET_URL)
  include(FetchContent)
  FetchContent_Declare(curvet GIT_REPOSITORY ${CURVET_URL} GIT_TAG main)
  FetchContent_MakeAvailable(curvet)
else()
  find_package(curvet 0.1 REQUIRED)
endif()

add_executable(sign sign.c)
target_link_libraries(sign PRIVATE curvet::core)
