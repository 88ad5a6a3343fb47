pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
find_package(OpenMP REQUIRED COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX ^backend/cuda/)
add_executable(spserver ${sources})
# The archive takes the shared library's place, so that backend/cpu/cpu.c can shorten its spin waits.
if(gomp IN_LIST OpenMP_C_LIB_NAMES)
  find_library(SP_GOMP_ARCHIVE libgomp.a HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
endif()
if(SP_GOMP_ARCHIVE)
  target_link_libraries(spserver PRIVATE ${SP_GOMP_ARCHIVE} ${CMAKE_DL_LIBS})
endif()
target_link_libraries(spserver PRIVATE spproto PkgConfig::LIBUV OpenMP::OpenMP_C Threads::Threads m)

if(SP_HAVE_CUDA)
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS backend/cuda/*.c backend/cuda/*.cu)
  target_sources(spserver PRIVATE ${cuda_sources})
  target_compile_definitions(spserver PRIVATE SP_HAVE_CUDA
    SP_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  # The static runtime looks for the driver when it is first called, so this starts without one.
  target_link_libraries(spserver PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

install(TARGETS spserver)
