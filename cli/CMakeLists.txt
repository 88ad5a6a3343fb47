add_executable(spclient
  commands.c connect.c files.c help.c json.c main.c matrix_commands.c numbers.c operands.c
  options.c own_server.c parse.c result.c server_commands.c show.c text.c)
target_link_libraries(spclient PRIVATE spclient_lib spfile spproto)
install(TARGETS spclient)
