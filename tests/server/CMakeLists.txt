add_library(test_fixture STATIC
  fixture.c matrices.c problem.c spgemm/filtering.c spgemm/rows.c spgemm/sweeps.c)
target_link_libraries(test_fixture PUBLIC test_server test_suite)

# The label `backend` marks the suites that follow $SP_TEST_BACKEND, and `sanitize` those that are
# sized for compute-sanitizer.
foreach(suite kernels filters filter_kernels dry_run reuse repeatable bounded)
  sp_add_suite(${suite} SOURCES spgemm/${suite}.c LIBRARIES test_fixture LABELS backend)
endforeach()
sp_add_suite(spgemm SOURCES spgemm/products.c LIBRARIES test_fixture LABELS backend)
sp_add_suite(tour SOURCES tour.c LIBRARIES test_fixture LABELS backend sanitize)
sp_add_suite(grid
  SOURCES grid/combinations.c grid/options.c grid/special_values.c grid/suite.c
  LIBRARIES test_fixture LABELS backend)
sp_add_suite(dense_kernels
  SOURCES dense/blocks.c dense/each_kernel.c dense/gemm.c dense/layouts.c dense/patterns.c
    dense/suite.c dense/tuning.c dense/widths.c
  LIBRARIES test_fixture LABELS backend sanitize)
sp_add_suite(formats
  SOURCES formats/arrays.c formats/bad_arrays.c formats/conversions.c formats/derived_forms.c
    formats/downloads.c formats/new_values.c formats/rounding.c formats/suite.c
  LIBRARIES test_fixture LABELS backend)
sp_add_suite(known_faults SOURCES known_faults.c LIBRARIES test_fixture LABELS backend)
sp_add_suite(large SOURCES large.c LIBRARIES test_fixture LABELS backend large)
sp_add_suite(public_matrices SOURCES public_matrices.c LIBRARIES test_fixture spfile LABELS backend)
sp_add_suite(upload
  SOURCES upload/entries.c upload/layouts.c upload/refusals.c upload/suite.c upload/transposes.c
  LIBRARIES test_fixture LABELS backend)
sp_add_suite(names SOURCES store/names.c LIBRARIES test_fixture LABELS backend)
sp_add_suite(memory SOURCES store/memory.c LIBRARIES test_fixture LABELS backend)
sp_add_suite(wire
  SOURCES wire/draft.c wire/frames.c wire/raw.c wire/requests.c wire/rude_clients.c wire/suite.c
  LIBRARIES test_fixture LABELS backend)
sp_add_suite(cancel SOURCES cancel.c LIBRARIES test_fixture LABELS backend)
sp_add_suite(lifecycle SOURCES lifecycle.c LIBRARIES test_fixture)

if(SP_GOMP_ARCHIVE)
  add_test(NAME short_spins COMMAND env -i OMP_DISPLAY_ENV=verbose $<TARGET_FILE:spserver> --version)
  set_tests_properties(short_spins PROPERTIES PASS_REGULAR_EXPRESSION "GOMP_SPINCOUNT = '3000'")
endif()

sp_split_suite(dense_kernels blocks patterns tuning)
sp_split_suite(kernels large scattered)
set_property(TEST kernels_scattered APPEND PROPERTY LABELS sanitize)
sp_split_suite(filter_kernels sweeps)
sp_split_suite(bounded shortage)
