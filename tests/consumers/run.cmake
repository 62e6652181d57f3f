# Builds one outside project afresh in WORK_DIR, without optimisation, and runs it. It must print what the same program
# prints in Tessel's own build. CMakeLists.txt sets the variables, and KIND chooses the function.
cmake_minimum_required(VERSION 3.22)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build source binary)
  run("${CMAKE_COMMAND}" -S "${source}" -B "${binary}" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    --no-warn-unused-cli ${ARGN})
  run("${CMAKE_COMMAND}" --build "${binary}")
endfunction()

function(build_consumer project)
  build("${CMAKE_CURRENT_LIST_DIR}/${project}" "${WORK_DIR}/build" ${ARGN})
endfunction()

set(nothing_but_kokkos hwy Boost ICU PNG ZLIB CLI11 nlohmann_json GTest benchmark MPI KokkosKernels)
list(TRANSFORM nothing_but_kokkos REPLACE ".+" "-DCMAKE_DISABLE_FIND_PACKAGE_\\0=ON")

# From a CPack archive that is unpacked and then moved, with no hint of where Kokkos or MPI is.
function(use_archive)
  run("${CPACK}" --config "${BUILD_DIR}/CPackConfig.cmake" -B "${WORK_DIR}/archive" OUTPUT_QUIET)
  file(GLOB archive "${WORK_DIR}/archive/*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${WORK_DIR}/unpacked")
  file(GLOB unpacked "${WORK_DIR}/unpacked/*")
  set(prefix "${WORK_DIR}/moved")
  file(RENAME "${unpacked}" "${prefix}")
  file(REMOVE_RECURSE "${WORK_DIR}/archive")

  build_consumer(installed "-DCMAKE_PREFIX_PATH=${prefix}")
  run("${WORK_DIR}/build/my_arithmetic")
  run("${WORK_DIR}/build/my_checks")
  if(HAS_APPS)
    run("${prefix}/bin/tessel" --help OUTPUT_QUIET)
    if(NOT EXISTS "${prefix}/bin/tessel-pic")
      message(FATAL_ERROR "tessel-pic was not installed")
    endif()
  endif()
  if(MPI_LAUNCHER)
    separate_arguments(MPI_LAUNCHER NATIVE_COMMAND "${MPI_LAUNCHER}")
    run(${MPI_LAUNCHER} "${WORK_DIR}/build/my_parallel_code")
  endif()
endfunction()

# From an install of the `minimal` preset.
function(use_minimal)
  build("${SOURCE_DIR}" "${WORK_DIR}/tessel" --preset minimal -DCMAKE_BUILD_TYPE=None "-DKokkos_DIR=${Kokkos_DIR}"
    ${nothing_but_kokkos})
  run("${CMAKE_COMMAND}" --install "${WORK_DIR}/tessel" --prefix "${WORK_DIR}/prefix" OUTPUT_QUIET)
  build_consumer(installed "-DCMAKE_PREFIX_PATH=${WORK_DIR}/prefix" ${nothing_but_kokkos})
  run("${WORK_DIR}/build/my_arithmetic")
endfunction()

# Through FetchContent. The repository is made here, so that it has the sources as they are now.
function(use_fetched)
  set(repository "${WORK_DIR}/repository")
  file(COPY "${SOURCE_DIR}/CMakeLists.txt" "${SOURCE_DIR}/cmake" "${SOURCE_DIR}/lib" DESTINATION "${repository}")
  foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE)  # set when the tests run from a hook
    unset(ENV{${variable}})
  endforeach()
  set(git "${GIT}" -C "${repository}" -c user.name=test -c user.email= -c commit.gpgsign=false)
  run(${git} init --quiet)
  run(${git} checkout --quiet -b main)
  run(${git} add .)
  run(${git} commit --quiet -m Tessel)
  build_consumer(fetched "-DTESSEL_GIT_URL=file://${repository}" "-DKokkos_DIR=${Kokkos_DIR}" ${nothing_but_kokkos})
endfunction()

# Under a parent that adds Kokkos first. A search for another Kokkos would be an error.
function(use_parent)
  build_consumer(parent "-DKOKKOS_SOURCE=${KOKKOS_SOURCE}" "-DTESSEL_SOURCE=${SOURCE_DIR}"
    -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON ${nothing_but_kokkos})
endfunction()

unset(ENV{Kokkos_ROOT})
unset(ENV{Kokkos_DIR})
file(REMOVE_RECURSE "${WORK_DIR}")
cmake_language(CALL use_${KIND})

execute_process(COMMAND "${OWN_CONSUMER}" OUTPUT_VARIABLE expected COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${WORK_DIR}/build/my_code" OUTPUT_VARIABLE actual COMMAND_ERROR_IS_FATAL ANY)
if(NOT actual STREQUAL expected OR NOT actual MATCHES "solution [0-9]+")
  message(FATAL_ERROR "The outside project printed\n${actual}but Tessel's own build printed\n${expected}")
endif()
file(REMOVE_RECURSE "${WORK_DIR}")
