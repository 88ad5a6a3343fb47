pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# What spbench shares with the suites. It does not need check.
add_library(test_tools STATIC support/half.c support/host.c support/random.c support/scratch.c)
target_include_directories(test_tools PUBLIC ${PROJECT_SOURCE_DIR}/client_lib ${PROJECT_SOURCE_DIR}/proto)
target_link_libraries(test_tools PUBLIC spproto m)

add_library(test_suite STATIC
  support/arrays.c support/compare.c support/expected.c support/reference.c support/suite.c)
target_link_libraries(test_suite PUBLIC test_tools PkgConfig::CHECK Threads::Threads)

# sp_add_suite(NAME SOURCES ... [LIBRARIES ...] [LABELS ...]) builds bin/test_NAME, which runs the
# suite that the sources' make_suite() gives, and adds it to ctest.
function(sp_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES;LABELS")
  add_executable(test_${name} ${suite_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_suite ${suite_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS "${suite_LABELS}")
endfunction()

# sp_split_suite(NAME CASE...) makes each of those cases a test of its own, NAME_CASE, so that ctest
# can run them beside the rest of a long suite.
function(sp_split_suite name)
  get_test_property(${name} LABELS labels)
  foreach(case IN LISTS ARGN)
    add_test(NAME ${name}_${case} COMMAND test_${name})
    set_tests_properties(${name}_${case} PROPERTIES ENVIRONMENT CK_RUN_CASE=${case} LABELS "${labels}")
  endforeach()
  list(JOIN ARGN " " cases)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CK_EXCLUDE_TAGS=${cases}")
endfunction()

add_library(test_server STATIC support/process.c support/server.c)
target_link_libraries(test_server PUBLIC test_tools spclient_lib)
add_dependencies(test_server spserver)

foreach(part files cli server bench)
  add_subdirectory(${part})
endforeach()
