# The checker's tests. Unlike the others, they are instrumented.
function(tessel_checked_test name)
  add_executable(test-${name} ${ARGN})
  tessel_own_target(test-${name})
  target_link_libraries(test-${name} PRIVATE Tessel::check tessel_test_main GTest::gmock)
  tessel_add_ctest(${name} check 900 test-${name})
endfunction()

add_library(tessel_corpus OBJECT corpus/bad_accesses.cpp corpus/bad_outputs.cpp corpus/bad_waits.cpp
  corpus/global_races.cpp corpus/team_races.cpp)
tessel_own_target(tessel_corpus)
target_include_directories(tessel_corpus PUBLIC ..)
target_link_libraries(tessel_corpus PUBLIC Tessel::check)
set_target_properties(tessel_corpus PROPERTIES UNITY_BUILD ON)  # parses Kokkos once
tessel_checked_test(corpus corpus_test.cpp)
target_link_libraries(test-corpus PRIVATE tessel_corpus)
if(gpu_spaces)
  add_executable(corpus-on-gpu corpus/on_gpu.cpp)
  tessel_own_target(corpus-on-gpu)
  target_link_libraries(corpus-on-gpu PRIVATE tessel_corpus)
endif()

tessel_checked_test(check atomics_test.cpp features_test.cpp nested_test.cpp reports_test.cpp triage_test.cpp)
target_compile_definitions(test-check PRIVATE "TESSEL_CHECK_TESTS=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
if(TESSEL_BUILD_SPARSE AND NOT gpu_spaces)
  target_sources(test-check PRIVATE kokkos_kernels_test.cpp)
  target_link_libraries(test-check PRIVATE Tessel::sparse)
endif()

add_library(tessel_barrier_sites STATIC barrier_sites.cpp)
tessel_host_target(tessel_barrier_sites)
target_include_directories(tessel_barrier_sites PRIVATE ..)
tessel_checked_test(own-kernels own_kernels_test.cpp)
target_link_libraries(test-own-kernels PRIVATE tessel_barrier_sites)
target_compile_definitions(test-own-kernels PRIVATE "TESSEL_HEADERS=\"${PROJECT_SOURCE_DIR}/lib/include\"")

# One test, linked after a plain and after an instrumented build of the same library.
foreach(kind plain instrumented)
  add_library(tessel_${kind}_library OBJECT mixed_link/library.cpp)
  tessel_own_target(tessel_${kind}_library)
  target_include_directories(tessel_${kind}_library PRIVATE ..)
  target_link_libraries(tessel_${kind}_library PRIVATE Tessel::reference)
  tessel_checked_test(${kind}-library $<TARGET_OBJECTS:tessel_${kind}_library> mixed_link/mixed_link_test.cpp)
  target_compile_definitions(test-${kind}-library PRIVATE TESSEL_LIBRARY_IS_PLAIN=$<STREQUAL:${kind},plain>)
endforeach()
tessel_instrument(tessel_instrumented_library)

# Whole programs, through the installed tessel-check-c++. It needs a Kokkos with no GPU.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND AND TESSEL_INSTALL AND Kokkos_DIR AND NOT gpu_spaces)
  tessel_add_ctest(programs check 1800 "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py"
    "${PROJECT_BINARY_DIR}" "${CMAKE_CXX_COMPILER}")
  set_property(TEST programs PROPERTY PROCESSORS 2)
endif()
