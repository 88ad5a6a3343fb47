find_package(OpenMP REQUIRED COMPONENTS C)

add_executable(spbench case_spgemm.c case_upload.c input.c main.c report.c samples.c verify.c)
target_link_libraries(spbench PRIVATE test_server spfile OpenMP::OpenMP_C)

if(SP_HAVE_CUDA)
  target_sources(spbench PRIVATE peer/device.c peer/spgemm.c peer/upload.c)
  target_compile_definitions(spbench PRIVATE DISABLE_CUSPARSE_DEPRECATED)
  target_link_libraries(spbench PRIVATE CUDA::cudart_static CUDA::cusparse)
else()
  target_sources(spbench PRIVATE peer/none.c)
endif()

# These show that each case runs and passes its own check. They assert nothing about time.
foreach(case spgemm upload)
  add_test(NAME spbench_${case}
    COMMAND spbench ${case} --no-peer --runs 1 ${CMAKE_CURRENT_SOURCE_DIR}/wide.mtx)
  set_tests_properties(spbench_${case} PROPERTIES LABELS backend)
endforeach()
