# An outside project, which programs_test.py builds with the installed tessel-check-c++ as its compiler. Nothing in it
# is told of that.
cmake_minimum_required(VERSION 3.22)
project(CheckedPrograms LANGUAGES CXX)
set(CMAKE_UNITY_BUILD ON)  # parses Kokkos once for each program
add_compile_options(-Wall -Wextra -Wshadow -Werror)

find_package(Tessel REQUIRED)
find_package(GTest REQUIRED)

add_executable(planted planted_main.cpp kernel_faults.cpp missing_fences.cpp stale_copies.cpp wrong_spaces.cpp)
add_executable(relax relax.cpp)
foreach(program planted relax)
  target_link_libraries(${program} PRIVATE Kokkos::kokkos)
endforeach()

add_library(kernels SHARED library.cpp)
target_link_libraries(kernels PUBLIC Kokkos::kokkos)
target_link_options(kernels PRIVATE LINKER:--no-undefined)
add_executable(features features.cpp)
target_link_libraries(features PRIVATE kernels Tessel::check GTest::gtest)
if(TARGET Tessel::sparse)
  target_link_libraries(features PRIVATE Tessel::sparse)
  target_compile_definitions(features PRIVATE HAS_KOKKOS_KERNELS)
endif()
enable_testing()
add_test(NAME features COMMAND features)

if(TARGET Tessel::mpi)
  add_executable(planted-mpi planted_main.cpp mpi_buffers.cpp)
  target_link_libraries(planted-mpi PRIVATE Kokkos::kokkos MPI::MPI_CXX)
  target_compile_definitions(planted-mpi PRIVATE PLANTED_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
