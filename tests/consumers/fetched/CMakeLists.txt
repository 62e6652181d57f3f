cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Tessel GIT_REPOSITORY "${TESSEL_GIT_URL}" GIT_TAG main)
FetchContent_MakeAvailable(Tessel)

add_executable(my_code ../consumer.cpp)
target_link_libraries(my_code PRIVATE Tessel::tessel Tessel::strict_fp)
