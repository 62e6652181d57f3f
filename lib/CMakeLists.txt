# A library of compiled host code. It includes no Kokkos header, so it builds quickly and with the host's compiler.
function(tessel_host_library target name)
  add_library(${target} STATIC ${ARGN})
  tessel_host_target(${target})
  target_include_directories(${target} PRIVATE include src)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
endfunction()

# A target for users: the headers, and what they need.
function(tessel_public_library name)
  add_library(tessel_${name}_headers INTERFACE)
  add_library(Tessel::${name} ALIAS tessel_${name}_headers)
  set_target_properties(tessel_${name}_headers PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tessel_${name}_headers INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(tessel_${name}_headers INTERFACE cxx_std_17)
  target_link_libraries(tessel_${name}_headers INTERFACE ${ARGN})
endfunction()

tessel_host_library(tessel_narrow narrow
  src/histogram/narrow_histogram.cpp src/lu/narrow_lu.cpp src/sort/narrow_sort.cpp)
# Results must not depend on contraction, and the sorts read floats as integers.
target_compile_options(tessel_narrow PRIVATE -ffp-contract=off -fno-strict-aliasing)

if(TESSEL_USE_HIGHWAY)
  find_package(hwy 1.0 QUIET CONFIG)
endif()
if(TESSEL_USE_HIGHWAY AND hwy_FOUND)
  target_sources(tessel_narrow PRIVATE src/simd/highway.cpp)
  target_link_libraries(tessel_narrow PRIVATE hwy::hwy)
  set_source_files_properties(src/simd/highway.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(TESSEL_HAS_HIGHWAY ON PARENT_SCOPE)
  message(STATUS "Tessel: host SIMD from Highway ${hwy_VERSION}")
else()
  target_sources(tessel_narrow PRIVATE src/simd/portable.cpp)
  set(TESSEL_HAS_HIGHWAY OFF PARENT_SCOPE)
  message(STATUS "Tessel: no Highway, so the host kernels use plain loops")
endif()
tessel_public_library(tessel tessel_narrow Kokkos::kokkos)

if(TESSEL_BUILD_CHECK)
  find_package(Boost 1.71 REQUIRED CONFIG COMPONENTS context)
  tessel_host_library(tessel_fibers fibers src/check/fibers.cpp)
  target_link_libraries(tessel_fibers PRIVATE Boost::context)
  tessel_public_library(check Tessel::tessel tessel_fibers)
endif()
