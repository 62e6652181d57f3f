# The installed package: headers, libraries, the command, and TesselConfig.cmake.
include(CMakePackageConfigHelpers)

set(TESSEL_BUNDLED_KOKKOS "" CACHE PATH "A Kokkos install to copy into Tessel's, so that the original may be deleted")
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Tessel")
set(bundle_dir "${CMAKE_INSTALL_LIBDIR}/tessel/kokkos")

install(DIRECTORY lib/include/tessel TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
# Builds what is installed, and no more.
add_custom_target(tessel-installed)
add_dependencies(tessel-installed tessel_cpu)

install(TARGETS tessel_tessel_headers tessel_cpu EXPORT TesselTargets)
install(EXPORT TesselTargets NAMESPACE Tessel:: DESTINATION "${package_dir}")
if(TESSEL_BUILD_CHECK)
  install(TARGETS tessel_check_headers tessel_callbacks_headers tessel_reference_headers tessel_fibers tessel_hooks
    EXPORT TesselCheckTargets)
  add_dependencies(tessel-installed tessel_hooks)
  install(FILES cmake/TesselInstrument.cmake DESTINATION "${package_dir}")
  install(EXPORT TesselCheckTargets NAMESPACE Tessel:: DESTINATION "${package_dir}")
endif()
if(TESSEL_BUILD_SPARSE)
  install(TARGETS tessel_sparse_headers EXPORT TesselSparseTargets)
  install(EXPORT TesselSparseTargets NAMESPACE Tessel:: DESTINATION "${package_dir}")
endif()
if(TESSEL_BUILD_MPI)
  add_dependencies(tessel-installed tessel_ranks)
  install(TARGETS tessel_mpi_headers tessel_ranks EXPORT TesselMpiTargets)
  install(EXPORT TesselMpiTargets NAMESPACE Tessel:: DESTINATION "${package_dir}")
  # Debian's mpicxx is a link that an administrator can turn to another MPI. Its target's name says which this is.
  set(installed_mpi_compiler "${MPI_CXX_COMPILER}")
  if(IS_SYMLINK "${MPI_CXX_COMPILER}")
    file(READ_SYMLINK "${MPI_CXX_COMPILER}" link)
    if(link MATCHES "^/etc/alternatives/")
      file(READ_SYMLINK "${link}" installed_mpi_compiler)
    endif()
  endif()
endif()
if(TESSEL_BUILD_APPS)
  add_dependencies(tessel-installed tessel-cli)
  set_target_properties(tessel-cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tessel-cli)
endif()

# Where TesselConfig.cmake looks for Kokkos.
set(installed_kokkos_dir "${Kokkos_DIR}")
if(TESSEL_BUNDLED_KOKKOS)
  install(DIRECTORY "${TESSEL_BUNDLED_KOKKOS}/" DESTINATION "${bundle_dir}" USE_SOURCE_PERMISSIONS)
  file(RELATIVE_PATH within_bundle "${TESSEL_BUNDLED_KOKKOS}" "${Kokkos_DIR}")
  set(installed_kokkos_dir "\${PACKAGE_PREFIX_DIR}/${bundle_dir}/${within_bundle}")
endif()

configure_package_config_file(cmake/TesselConfig.cmake.in TesselConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(TesselConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/TesselConfig.cmake" "${PROJECT_BINARY_DIR}/TesselConfigVersion.cmake"
  DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git" "/build/")
  include(CPack)
endif()
