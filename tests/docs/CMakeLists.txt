add_library(manual OBJECT manual.cpp)
tessel_own_target(manual)
target_compile_options(manual PRIVATE -O0)
target_link_libraries(manual PRIVATE tessel_app_common Tessel::reference GTest::gtest)
if(TESSEL_BUILD_SPARSE)
  target_sources(manual PRIVATE manual_sparse.cpp)
  target_link_libraries(manual PRIVATE Tessel::sparse)
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  tessel_add_ctest(snippets build 60 "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/snippets_test.py"
    "${PROJECT_SOURCE_DIR}")
endif()
