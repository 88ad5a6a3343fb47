find_package(OpenMP REQUIRED COMPONENTS C)

add_executable(spbench
  bench.c case_convert.c case_dense.c case_filter.c case_spgemm.c case_upload.c command.c input.c
  main.c product.c report.c samples.c stopwatch.c verify.c verify_dense.c verify_filtered.c)
target_link_libraries(spbench PRIVATE test_server spfile OpenMP::OpenMP_C)

if(SP_HAVE_CUDA)
  target_sources(spbench PRIVATE peer/contest.c peer/convert.c peer/dense.c peer/device.c
    peer/device_csr.c peer/spgemm.c peer/spgemm_reuse.c peer/upload.c)
  target_compile_definitions(spbench PRIVATE DISABLE_CUSPARSE_DEPRECATED)
  target_link_libraries(spbench PRIVATE CUDA::cudart_static CUDA::cusparse)
else()
  target_sources(spbench PRIVATE peer/none.c)
endif()

# These show that each case runs and passes its own check. They assert nothing about time.
function(add_bench_test name)
  add_test(NAME spbench_${name} COMMAND spbench ${ARGN} --no-peer --runs 1
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(spbench_${name} PROPERTIES LABELS backend)
endfunction()

foreach(case upload convert spgemm spgemm-reuse spgemm-mask spmv spmv-t spmv-ones spmm spmm-col spmm-t)
  add_bench_test(${case} ${case} wide.mtx square.mtx)
endforeach()
add_bench_test(spgemm-aat spgemm square.mtx --form aat --repeatable --memory 1G)
add_bench_test(spgemm-pair spgemm square.mtx:wide.mtx --type c64)
add_bench_test(spgemm-rap spgemm-rap square.mtx:wide.mtx)
add_bench_test(spgemm-top spgemm-top square.mtx:wide.mtx square.mtx --top 2 --min 0.1)
add_bench_test(spmm-right spmm wide.mtx --side right --columns 1,3 --type bf16 --no-prepare)
add_bench_test(block block --size 256 --blocks 16,32 --columns 8)
