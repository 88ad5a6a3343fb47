# Builds as part of spserver, or by itself against an installation.
cmake_minimum_required(VERSION 3.22)
project(spclient_examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(spclient 0.1 REQUIRED)
endif()

add_executable(square square.c)
target_link_libraries(square PRIVATE spclient::spclient)
