add_library(spclient_lib SHARED
  call.c channel.c connect.c connection.c host.c host_layout.c matrix.c operations.c outputs.c
  public.c replies.c request.c)
set_target_properties(spclient_lib PROPERTIES
  OUTPUT_NAME spclient EXPORT_NAME spclient
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(spclient_lib PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/proto>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(spclient_lib PRIVATE spproto)
add_library(spclient::spclient ALIAS spclient_lib)

install(TARGETS spclient_lib EXPORT spclient)
install(FILES spclient.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# The CMake package. Both libraries are shared, so their users need to find nothing else.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spclient)
write_basic_package_version_file(spclientConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT spclient NAMESPACE spclient:: FILE spclientConfig.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spclientConfigVersion.cmake DESTINATION ${package_dir})

# A pkg-config file's paths start from where it lies, so that an installation can be moved.
function(install_pkg_config pc_name pc_description pc_requires)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(library.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${pc_name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
install_pkg_config(spclient "Client library of spserver" "")
install_pkg_config(spfile "Matrix files for the client library of spserver" spclient)
