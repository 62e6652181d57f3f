cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Tessel REQUIRED)  # finds Kokkos too
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Tessel::tessel Tessel::check)
