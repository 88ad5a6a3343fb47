cmake_minimum_required(VERSION 3.22)
project(spserver VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Sparse linear algebra on a GPU, served over a socket")

set(SP_CUDA AUTO CACHE STRING "Build the CUDA backend: AUTO (if the toolkit is found), ON or OFF")
set(SP_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")
option(SP_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and spbench" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compilers.cmake)
include(cmake/Cuda.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC_C protoc-c REQUIRED)

# The build tree has the layout of an installation, so programs find each other in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}" "$ORIGIN")

# Project headers are included by their path from the root; public ones as users include them.
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE SP_VERSION="${PROJECT_VERSION}")

foreach(part proto server client_lib client_lib/files cli examples)
  add_subdirectory(${part})
endforeach()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
