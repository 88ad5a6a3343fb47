set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/spserver.pb-c.c ${generated}/spserver.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR} --c_out=${generated} spserver.proto
  DEPENDS spserver.proto)

# What both ends share. It is linked into each, and exports only what sptypes.h declares.
add_library(spproto STATIC
  address.c error.c frame.c layout.c name.c size.c types.c ${generated}/spserver.pb-c.c)
target_include_directories(spproto SYSTEM PUBLIC ${generated})
target_link_libraries(spproto PUBLIC PkgConfig::PROTOBUF_C)

install(FILES sptypes.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES spserver.proto DESTINATION ${CMAKE_INSTALL_DATADIR}/spserver)
