find_package(GTest REQUIRED)

# The execution spaces by the names that Kokkos gives them. Each is a ctest label.
set(gpu_spaces "")
set(real_spaces Serial)
if("OPENMP" IN_LIST Kokkos_DEVICES)
  list(APPEND real_spaces OpenMP)
endif()
if("CUDA" IN_LIST Kokkos_DEVICES)
  set(gpu_spaces Cuda)
elseif("HIP" IN_LIST Kokkos_DEVICES)
  set(gpu_spaces HIP)
endif()
set(all_spaces ${real_spaces} ${gpu_spaces} Reference)

add_library(tessel_test_main STATIC support/main.cpp)
tessel_own_target(tessel_test_main)
target_include_directories(tessel_test_main PUBLIC .)
target_link_libraries(tessel_test_main PUBLIC tessel_app_common Tessel::reference GTest::gtest)

function(tessel_add_ctest name labels timeout)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" TIMEOUT ${timeout}
    SKIP_REGULAR_EXPRESSION "skipped: TESSEL_TEST_DATA" ENVIRONMENT "OMP_PROC_BIND=false;TESSEL_TEST_DATA=${TESSEL_TEST_DATA}")
endfunction()

# tessel_test(FAMILY SOURCES ... [SPACES ...] [HOST] [STRESS]): a program, and a ctest entry for each space's suites.
# HOST adds one for its untyped tests, and STRESS one for each space's Stress* suites.
function(tessel_test family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOST;STRESS" "" "SOURCES;SPACES")
  if(NOT arg_SPACES)
    set(arg_SPACES ${all_spaces})
  endif()
  set(program test-${family})
  add_executable(${program} ${arg_SOURCES})
  tessel_own_target(${program})
  target_link_libraries(${program} PRIVATE tessel_test_main)
  foreach(space IN LISTS arg_SPACES)
    set(quick "--gtest_filter=*/${space}.*-Stress*")
    tessel_add_ctest(${family}.${space} ${space} 600 ${program} ${quick})
    if(space STREQUAL "Reference")
      tessel_add_ctest(${family}.Reference64 ${space} 600 ${program} ${quick} --lanes=64)
    endif()
    if(arg_STRESS)
      tessel_add_ctest(${family}.${space}.stress "${space};stress" 3600 ${program} "--gtest_filter=Stress*/${space}.*")
    endif()
  endforeach()
  if(arg_HOST)
    tessel_add_ctest(${family}.host host 600 ${program} "--gtest_filter=-*/*")
  endif()
endfunction()

tessel_test(sort SOURCES sort/sort_test.cpp HOST STRESS)
tessel_test(histogram SOURCES histogram/histogram_test.cpp)
tessel_test(lu SOURCES lu/lu_test.cpp)
tessel_test(random SOURCES random/random_test.cpp random/select_test.cpp HOST)
tessel_test(queue SOURCES queue/queue_test.cpp)
tessel_test(core SOURCES core/context_test.cpp)
tessel_test(tile SOURCES tile/tile_test.cpp SPACES Reference ${gpu_spaces})
tessel_test(reference SOURCES check/reference_test.cpp SPACES Reference)
add_subdirectory(check)

add_executable(every-kernel EXCLUDE_FROM_ALL compile/every_kernel.cpp)
tessel_own_target(every-kernel)
target_include_directories(every-kernel PRIVATE .)
target_link_libraries(every-kernel PRIVATE tessel_app_common Tessel::tessel)

add_library(misuse OBJECT EXCLUDE_FROM_ALL compile/misuse.cpp)
target_link_libraries(misuse PRIVATE Tessel::tessel)
tessel_add_ctest(misuse build 600 "${CMAKE_COMMAND}" "-DBUILD_DIR=${CMAKE_BINARY_DIR}" -DTARGET=misuse
  "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile/misuse.cpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/compile/expect_errors.cmake")

if(TESSEL_INSTALL)
  tessel_add_ctest(consumer.installed build 900 "${CMAKE_COMMAND}" "-DBUILD_DIR=${PROJECT_BINARY_DIR}"
    "-DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/consumer" "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/consumers/use_install.cmake")
endif()
if(TESSEL_BUILD_BENCH)
  # Every contender's output is verified; the times mean nothing at this size.
  tessel_add_ctest(bench apps 600 tessel-bench --scale 0.002 --rounds 5)
  tessel_add_ctest(bench-check "apps;check" 600 tessel-bench-check 8)
endif()
if(TESSEL_BUILD_APPS)
  add_subdirectory(cli)
  tessel_add_ctest(find-faults "apps;check" 600 find-faults)
  tessel_add_ctest(tour apps 600 tour)
  set_tests_properties(tour PROPERTIES PASS_REGULAR_EXPRESSION
    "leftmost particle 463621. first bin 15481. first parent 929521\nstatus 0. x.0. = -0.1779679829466688\n")
endif()
