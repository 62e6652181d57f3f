# Outside projects, each in a folder here. They are compared with this build of their program.
set(TESSEL_KOKKOS_SOURCE "" CACHE PATH "Kokkos's sources, for the test of a parent project that adds them")
find_package(Git QUIET)

add_executable(own-consumer consumer.cpp)
tessel_own_target(own-consumer)
target_link_libraries(own-consumer PRIVATE Tessel::tessel)

# tessel_consumer_test(KIND POSSIBLE ARGUMENT...): ctest lists one that is not possible as disabled.
function(tessel_consumer_test kind possible)
  tessel_add_ctest(consumer.${kind} build 1800 "${CMAKE_COMMAND}" -DKIND=${kind}
    "-DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${kind}" "-DSOURCE_DIR=${PROJECT_SOURCE_DIR}" "-DKokkos_DIR=${Kokkos_DIR}"
    "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DOWN_CONSUMER=$<TARGET_FILE:own-consumer>"
    ${ARGN} -P "${CMAKE_CURRENT_SOURCE_DIR}/run.cmake")
  if(NOT possible OR NOT Kokkos_DIR)
    set_tests_properties(consumer.${kind} PROPERTIES DISABLED ON)
  endif()
endfunction()

set(launcher "")
if(TESSEL_BUILD_MPI)
  set(launcher "'${MPIEXEC_EXECUTABLE}' ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}")
  string(REPLACE ";" " " launcher "${launcher}")
endif()
tessel_consumer_test(archive "${TESSEL_INSTALL}" "-DBUILD_DIR=${PROJECT_BINARY_DIR}" "-DCPACK=${CMAKE_CPACK_COMMAND}"
  -DHAS_APPS=${TESSEL_BUILD_APPS} "-DMPI_LAUNCHER=${launcher}")
set_property(TEST consumer.archive APPEND PROPERTY ENVIRONMENT ${TESSEL_MPI_TEST_ENVIRONMENT})
tessel_consumer_test(minimal ON)
tessel_consumer_test(fetched "${GIT_FOUND}" "-DGIT=${GIT_EXECUTABLE}")
tessel_consumer_test(parent "${TESSEL_KOKKOS_SOURCE}" "-DKOKKOS_SOURCE=${TESSEL_KOKKOS_SOURCE}")
