cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Tessel REQUIRED)  # finds Kokkos too
add_executable(my_code ../consumer.cpp)
target_link_libraries(my_code PRIVATE Tessel::tessel)

if(Tessel_check_FOUND)
  add_executable(my_checks checked.cpp)
  target_link_libraries(my_checks PRIVATE Tessel::check)
endif()
if(Tessel_mpi_FOUND)
  add_executable(my_parallel_code ranks.cpp)
  target_link_libraries(my_parallel_code PRIVATE Tessel::mpi)
endif()
