cmake_minimum_required(VERSION 3.18...4.0)
project(people LANGUAGES CXX)

add_subdirectory(../.. harec)  # The harec-edge checkout.

add_executable(people people.cpp)
target_link_libraries(people PRIVATE harec::core)
