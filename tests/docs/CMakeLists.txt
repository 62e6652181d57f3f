# The pages whose C++ and CMake blocks must come from apps/ or tests/.
set(pages README.md docs/installing.md docs/migrating.md docs/mpi.md docs/reproducibility.md)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  tessel_add_ctest(snippets build 60 "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.py"
    "${PROJECT_SOURCE_DIR}" ${pages})
endif()
