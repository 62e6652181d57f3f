cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17 CACHE STRING "Kokkos 5 needs 20")

add_subdirectory("${KOKKOS_SOURCE}" kokkos EXCLUDE_FROM_ALL)
add_subdirectory("${TESSEL_SOURCE}" tessel)

add_executable(my_code ../consumer.cpp)
target_link_libraries(my_code PRIVATE Tessel::tessel)
