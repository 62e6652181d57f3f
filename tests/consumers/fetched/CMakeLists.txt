cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Tessel GIT_REPOSITORY "${TESSEL_GIT_URL}" GIT_TAG main)
FetchContent_MakeAvailable(Tessel)

add_executable(my_code ../consumer.cpp)
target_link_libraries(my_code PRIVATE Tessel::tessel Tessel::strict_fp)

# As under a parent's -O3 -march=native -flto, but only the maths is optimised, which keeps the build short.
find_package(Kokkos REQUIRED)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64" AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
  set(optimised -O3 -march=native)
  file(GLOB maths "${tessel_SOURCE_DIR}/lib/src/math/*.cpp")
  set_source_files_properties(${maths} TARGET_DIRECTORY tessel_cpu PROPERTIES COMPILE_OPTIONS "${optimised}")
  target_compile_options(tessel_cpu BEFORE PRIVATE -flto)
  add_executable(my_maths link_time.cpp)
  target_link_libraries(my_maths PRIVATE Tessel::tessel)
  target_compile_options(my_maths PRIVATE ${optimised} -flto)
  target_link_options(my_maths PRIVATE ${optimised} -flto)
  add_custom_command(TARGET my_maths POST_BUILD COMMAND my_maths)
endif()
