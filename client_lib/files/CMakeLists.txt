find_package(ZLIB REQUIRED)

add_library(spfile SHARED
  array.c charconv.cpp draft.c entries.c fault.c format.c gzip.c headroom.c io.c mtx_header.c
  mtx_locate.c mtx_read.c mtx_write.c number.c output.c parallel.c source.c spfile.c target.c
  text.c triangle.c ../host_layout.c)
set_target_properties(spfile PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(spfile PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(spfile PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(spfile PUBLIC spclient_lib PRIVATE spproto ZLIB::ZLIB Threads::Threads)

install(TARGETS spfile EXPORT spclient)
install(FILES spfile.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
