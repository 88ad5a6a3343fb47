sp_add_suite(library
  SOURCES library/calls.c library/downloads.c library/fixture.c library/forks.c
    library/pipelines.c library/timeouts.c
  LIBRARIES test_server)

# add_cli_test(NAME MODULE) runs a module of this directory with Python's unittest.
function(add_cli_test name module)
  add_test(NAME ${name} COMMAND python3 -B -m unittest -v ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SP_BUILD_DIR=${PROJECT_BINARY_DIR})
endfunction()

add_cli_test(cli_usage test_usage)
add_cli_test(cli_matrices test_matrices)
add_cli_test(cli_products test_products)
set_tests_properties(cli_matrices cli_products PROPERTIES LABELS backend)
add_cli_test(cli_connection test_connection)
add_cli_test(cli_own_server test_own_server)

# It needs CMake, pkg-config and a compiler. A sanitized library needs a sanitized program.
add_cli_test(install test_install)
set_tests_properties(install PROPERTIES LABELS install)
set_property(TEST install APPEND PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER})
if(SP_SANITIZE)
  set_property(TEST install APPEND PROPERTY ENVIRONMENT CFLAGS=-fsanitize=${SP_SANITIZE})
endif()
