# Programs that compile Tessel's headers with a user's flags, and not with Tessel's own. They need nothing but Kokkos, so
# this folder is also a project of its own, for a compiler or processor that the other tests' libraries are not built for.
if(NOT TARGET Tessel::tessel)
  cmake_minimum_required(VERSION 3.22)
  project(TesselToolchains LANGUAGES CXX)
  enable_testing()
  find_package(Kokkos REQUIRED)
  add_subdirectory(../.. tessel)
  include(../../apps/golden/pinned.cmake)
endif()

# tessel_user_test(NAME SOURCE [FLAGS ...] [ARGUMENTS ...] [REFERENCE] [ON_DEVICE]): a test on the default host space. REFERENCE
# adds Reference, and ON_DEVICE takes the default space instead.
function(tessel_user_test name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "REFERENCE;ON_DEVICE" "" "FLAGS;ARGUMENTS")
  add_executable(test-${name} ${source})
  target_link_libraries(test-${name} PRIVATE Tessel::tessel tessel_pinned)
  if(NOT arg_ON_DEVICE)
    target_compile_definitions(test-${name} PRIVATE TESSEL_SPACE=Kokkos::DefaultHostExecutionSpace)
  endif()
  target_compile_options(test-${name} PRIVATE -O3 ${arg_FLAGS})
  target_link_options(test-${name} PRIVATE ${arg_FLAGS})  # -ffast-math then flushes subnormal numbers
  if(arg_REFERENCE AND TARGET Tessel::reference)
    target_link_libraries(test-${name} PRIVATE Tessel::reference)
    target_compile_definitions(test-${name} PRIVATE TESSEL_AND_REFERENCE)
  endif()
  add_test(NAME ${name} COMMAND test-${name} ${arg_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES LABELS flags TIMEOUT 1800 ENVIRONMENT OMP_PROC_BIND=false)
endfunction()

set(native "")
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  set(native -march=native)
endif()
# The Mandelbrot example has plain sums of its own, which these flags, and icpx by default, may reorder.
set(with_plain_sums for_each_tile run_tasks.mandelbrot)
tessel_user_test(digests digests.cpp FLAGS ${native} ARGUMENTS ${with_plain_sums})
tessel_user_test(strict-fp strict_fp.cpp FLAGS ${native} ON_DEVICE)
target_link_libraries(test-strict-fp PRIVATE Tessel::strict_fp)
set_property(TEST strict-fp APPEND PROPERTY LABELS ${gpu_spaces})
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
  set(native "")  # their fast-math splits an fma where the processor has none
endif()
tessel_user_test(digests-fast-math digests.cpp FLAGS -ffast-math ${native} ARGUMENTS ${with_plain_sums})
tessel_user_test(fast-math fast_math.cpp FLAGS -ffast-math)
tessel_user_test(types types.cpp REFERENCE)
if("SYCL" IN_LIST Kokkos_DEVICES)
  tessel_user_test(digests-sycl digests.cpp ON_DEVICE)
endif()
