cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

# An older series and a newer one are both incompatible.
foreach(version 0.0 99)
  find_package(Tessel ${version} QUIET)
  if(Tessel_FOUND)
    message(FATAL_ERROR "A request for Tessel ${version} found ${Tessel_VERSION}")
  endif()
endforeach()

find_package(Tessel REQUIRED)  # finds Kokkos too
add_executable(my_code ../consumer.cpp)
target_link_libraries(my_code PRIVATE Tessel::tessel)

find_package(Tessel ${Tessel_VERSION_MAJOR}.${Tessel_VERSION_MINOR} REQUIRED)
math(EXPR package_version "${Tessel_VERSION_MAJOR} * 10000 + ${Tessel_VERSION_MINOR} * 100 + ${Tessel_VERSION_PATCH}")
target_compile_definitions(my_code PRIVATE PACKAGE_VERSION=${package_version})

target_link_libraries(my_code PRIVATE Tessel::strict_fp)
add_executable(my_arithmetic arithmetic.cpp)
target_link_libraries(my_arithmetic PRIVATE Tessel::strict_fp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  target_compile_options(my_arithmetic PRIVATE -O3 -march=native -ffast-math)
  target_link_options(my_arithmetic PRIVATE -ffast-math)
endif()

if(Tessel_check_FOUND)
  add_executable(my_checks checked.cpp)
  target_link_libraries(my_checks PRIVATE Tessel::check)
endif()
if(Tessel_mpi_FOUND)
  add_executable(my_parallel_code ranks.cpp)
  target_link_libraries(my_parallel_code PRIVATE Tessel::mpi)
endif()
