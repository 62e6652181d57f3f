# Stands in for the configuration of Debian sid's Kokkos, which names files that the package lacks and works only under
# /usr. scripts/test-kokkos5 copies it beside the unpacked packages.
include(CMakeFindDependencyMacro)
find_dependency(OpenMP COMPONENTS CXX)
set(Kokkos_DEVICES OPENMP)
set(Kokkos_HAS_SERIAL_STAND_IN ON)

if(NOT TARGET Kokkos::kokkos)
  set(_sid_libraries "${CMAKE_CURRENT_LIST_DIR}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
  file(GLOB _sid_loader "${_sid_libraries}/ld-linux*.so.?")
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE "${CMAKE_CURRENT_LIST_DIR}/usr/include/kokkos")
  target_compile_features(Kokkos::kokkos INTERFACE cxx_std_20)
  target_compile_options(Kokkos::kokkos INTERFACE "SHELL:-include \"${CMAKE_CURRENT_LIST_DIR}/serial_stand_in.hpp\"")
  target_link_libraries(Kokkos::kokkos INTERFACE "${_sid_libraries}/libkokkoscontainers.so"
    "${_sid_libraries}/libkokkoscore.so" OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
  # Kokkos needs sid's C and C++ libraries, so a program starts through sid's loader, and looks there first for all.
  target_link_options(Kokkos::kokkos INTERFACE LINKER:--allow-shlib-undefined "LINKER:--dynamic-linker=${_sid_loader}"
    LINKER:--disable-new-dtags "LINKER:-rpath,${_sid_libraries}")
endif()
