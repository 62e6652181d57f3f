# A library of compiled host code. It includes no Kokkos header, so it builds quickly and with the host's compiler.
function(tessel_host_library target name)
  add_library(${target} STATIC ${ARGN})
  tessel_host_target(${target})
  target_include_directories(${target} PRIVATE include src)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
endfunction()

# Sets `variable` to the sources in these folders of src/.
function(tessel_sources_in variable)
  list(TRANSFORM ARGN REPLACE ".+" "src/\\0/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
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

if(TESSEL_USE_HIGHWAY)
  find_package(hwy 1.0 QUIET CONFIG)
endif()
# A SIMD kernel has two sources, NAME_highway.cpp and NAME_portable.cpp, of which one is built.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)
list(FILTER sources EXCLUDE REGEX "^src/(check|reference|mpi)/")
set(highway_sources ${sources})
list(FILTER highway_sources INCLUDE REGEX "_highway[.]cpp$")
if(TESSEL_USE_HIGHWAY AND hwy_FOUND)
  list(FILTER sources EXCLUDE REGEX "_portable[.]cpp$")
  set_source_files_properties(${highway_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set(simd_library hwy::hwy)
  set(TESSEL_HAS_HIGHWAY ON PARENT_SCOPE)
  message(STATUS "Tessel: host SIMD from Highway ${hwy_VERSION}")
else()
  list(REMOVE_ITEM sources ${highway_sources})
  set(simd_library "")
  set(TESSEL_HAS_HIGHWAY OFF PARENT_SCOPE)
  message(STATUS "Tessel: no Highway, so the host kernels use plain loops")
endif()
tessel_host_library(tessel_cpu cpu ${sources})
target_link_libraries(tessel_cpu PRIVATE ${simd_library})
# Results must not depend on contraction, and the sorts read floats as integers. Code that the linker inlined into a
# user's would take that one's flags.
target_compile_options(tessel_cpu PRIVATE -ffp-contract=off -fno-strict-aliasing -fno-lto)
target_compile_definitions(tessel_cpu PRIVATE TESSEL_HAS_STRICT_FLAGS)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Clang would pass their wider vectors otherwise than a user's GCC does.
  target_compile_definitions(tessel_cpu PUBLIC TESSEL_HAS_VECTOR_VARIANTS)
endif()
# They define a macro that changes the headers.
set_source_files_properties(src/math/pow.cpp src/math/sincos.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Its `flatten` goes only one call deep, and what is not inlined has no vectors.
  set_source_files_properties(src/tridiagonal/cpu.cpp PROPERTIES COMPILE_FLAGS "-mllvm -inline-threshold=100000")
endif()
tessel_public_library(tessel tessel_cpu Kokkos::kokkos)

if(TESSEL_BUILD_CHECK)
  find_package(Boost 1.71 REQUIRED CONFIG COMPONENTS context)
  find_package(Threads REQUIRED)
  tessel_sources_in(sources check reference)
  set(hook_sources src/check/hooks.cpp src/check/wraps.cpp)
  tessel_sources_in(runtime_sources check/runtime)
  list(REMOVE_ITEM sources ${hook_sources} ${runtime_sources})
  tessel_host_library(tessel_fibers fibers ${sources})
  target_link_libraries(tessel_fibers PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS})
  # Apart, because it replaces an operator new, which a program that only uses Reference should keep.
  tessel_host_library(tessel_hooks hooks ${hook_sources})
  target_link_libraries(tessel_hooks PRIVATE tessel_fibers Boost::context INTERFACE $<LINK_ONLY:Kokkos::kokkos>)
  target_compile_options(tessel_hooks PRIVATE -falign-functions=64)  # a hook's quick path is then fetched at once
  # What tessel-check-c++ links. It is shared, so that a program and its libraries have one checker.
  add_library(tessel_runtime SHARED ${runtime_sources} $<TARGET_OBJECTS:tessel_fibers> $<TARGET_OBJECTS:tessel_hooks>)
  tessel_host_target(tessel_runtime)
  target_include_directories(tessel_runtime PRIVATE include src)
  target_link_libraries(tessel_runtime PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/src/check/runtime/exports.map")
  target_link_options(tessel_runtime PRIVATE LINKER:-Bsymbolic "LINKER:--version-script=${exports}")
  set_target_properties(tessel_runtime PROPERTIES OUTPUT_NAME tessel-check LINK_DEPENDS "${exports}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  foreach(target tessel_fibers tessel_hooks tessel_runtime)
    # The checker is slow without optimisation, and must not be instrumented itself. GCC 12 warns falsely when C++20 adds
    # a literal to a string.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Debug,>:-O2> -fno-sanitize=thread -fno-lto
      -fno-semantic-interposition       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  endforeach()
  tessel_public_library(reference Tessel::tessel tessel_fibers)

  # What a program needs if any of its code is instrumented. src/check/wraps.cpp says why each function is wrapped.
  tessel_public_library(callbacks tessel_hooks Tessel::reference)
  set(wrapped malloc memcpy memmove memset _ZN6Kokkos4Impl10host_abortEPKc _ZN6Kokkos4Impl23lock_address_host_spaceEPv
    _ZN6Kokkos4Impl25unlock_address_host_spaceEPv)
  tessel_add_compiler_wrapper(${wrapped} _Znwm _Znam)
  list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
  target_link_options(tessel_callbacks_headers INTERFACE ${wrapped} LINKER:--undefined=__wrap_memset)

  tessel_public_library(check Tessel::callbacks)
  tessel_add_instrumentation_flags(tessel_check_headers BUILD_INTERFACE)
endif()

if(TESSEL_BUILD_SPARSE)
  tessel_public_library(sparse Tessel::tessel Kokkos::kokkoskernels)
endif()

if(TESSEL_BUILD_MPI)
  tessel_sources_in(sources mpi)
  tessel_host_library(tessel_ranks ranks ${sources})
  target_link_libraries(tessel_ranks PRIVATE MPI::MPI_CXX)
  target_compile_definitions(tessel_ranks PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)  # a user may not link those bindings
  set_target_properties(tessel_ranks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)  # small files, the same headers
  tessel_public_library(mpi tessel_ranks Tessel::tessel MPI::MPI_CXX)
endif()
