# The defaults keep Open MPI and MPICH on this machine, and let them run as root and with more ranks than cores.
set(local_ranks
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_plm_rsh_agent=false OMPI_MCA_oob_tcp_if_include=lo
  HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,posix,sysv
  OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive)
set(TESSEL_MPI_TEST_ENVIRONMENT "${local_ranks}" CACHE STRING "The environment of the tests that run mpiexec")

# tessel_mpi_ctest(NAME LABELS RANKS TARGET ARGUMENT...)
function(tessel_mpi_ctest name labels ranks target)
  tessel_add_ctest(${name} "mpi;${labels}" 900 "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${MPIEXEC_POSTFLAGS} ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${TESSEL_MPI_TEST_ENVIRONMENT})
  set_property(TEST ${name} PROPERTY PROCESSORS ${ranks})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test-mpi ${sources})
tessel_own_target(test-mpi)
target_include_directories(test-mpi PRIVATE ..)
target_link_libraries(test-mpi PRIVATE tessel_app_common Tessel::mpi Tessel::reference GTest::gtest)
set_target_properties(test-mpi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)  # the files share instantiations

foreach(space IN LISTS all_spaces)
  foreach(ranks 1 2 3 5)
    tessel_mpi_ctest(mpi.${space}.${ranks} ${space} ${ranks} test-mpi "--gtest_filter=*/${space}.*-Stress*")
  endforeach()
endforeach()
tessel_mpi_ctest(mpi.Reference64.3 Reference 3 test-mpi "--gtest_filter=*/Reference.*-Stress*" --lanes=64)
tessel_mpi_ctest(mpi.host host 3 test-mpi "--gtest_filter=-*/*:Stress*")
tessel_mpi_ctest(mpi.stress stress 2 test-mpi "--gtest_filter=Stress*")

if(TESSEL_BUILD_APPS)
  foreach(ranks 1 3)
    tessel_mpi_ctest(many-ranks.${ranks} apps ${ranks} many-ranks)
    set_tests_properties(many-ranks.${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
      "leftmost 53528, first bin 1570 with 0x1.7b04c80426518p.3 of 0x1.875fe553d5693p.15, first parent 14750\n")
  endforeach()
endif()
if(TESSEL_BUILD_BENCH)
  tessel_mpi_ctest(bench-mpi apps 3 tessel-bench-mpi --scale 0.004 sort migrate calls weak)
endif()
