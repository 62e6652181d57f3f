# The rivals are linked here and nowhere else. Each is optional.
find_package(benchmark REQUIRED)
find_package(hwy 1.0 QUIET CONFIG)
find_package(LAPACK QUIET)
if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit QUIET)
endif()

add_library(tessel_bench_rivals INTERFACE)
target_link_libraries(tessel_bench_rivals INTERFACE tessel_app_common)
function(tessel_rival name target)
  target_compile_definitions(tessel_bench_rivals INTERFACE TESSEL_BENCH_${name}=$<TARGET_EXISTS:${target}>)
  target_link_libraries(tessel_bench_rivals INTERFACE $<TARGET_NAME_IF_EXISTS:${target}>)
endfunction()
tessel_rival(VQSORT hwy::hwy_contrib)
tessel_rival(LAPACK LAPACK::LAPACK)
tessel_rival(CUB CUDA::toolkit)
tessel_rival(CUSOLVER CUDA::cusolver)

add_library(tessel_bench_host OBJECT main.cpp rivals_host.cpp)
tessel_host_target(tessel_bench_host)
target_link_libraries(tessel_bench_host PRIVATE tessel_bench_rivals benchmark::benchmark CLI11::CLI11)

add_executable(tessel-bench
  histogram_rows.cpp lu_rows.cpp queue_rows.cpp rivals_cuda.cpp runtime.cpp select_rows.cpp sort_rows.cpp)
tessel_own_target(tessel-bench)
target_link_libraries(tessel-bench PRIVATE tessel_bench_host tessel_bench_rivals Tessel::tessel)

# A program of its own, because it is instrumented.
add_executable(tessel-bench-check check_speed.cpp)
tessel_own_target(tessel-bench-check)
target_link_libraries(tessel-bench-check PRIVATE Tessel::check)
