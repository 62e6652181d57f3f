# All of tessel-pic but its kernels.
add_library(tessel_pic_main STATIC main.cpp picture.cpp rates.cpp report.cpp)
tessel_own_target(tessel_pic_main)
target_link_libraries(tessel_pic_main PUBLIC tessel_app_common Tessel::reference PRIVATE tessel_cli_files CLI11::CLI11)

if(TESSEL_BUILD_MPI)
  add_executable(tessel-pic job_mpi.cpp)
  target_link_libraries(tessel-pic PRIVATE Tessel::mpi)
else()
  add_executable(tessel-pic job_alone.cpp)
endif()
tessel_own_target(tessel-pic)
target_link_libraries(tessel-pic PRIVATE tessel_pic_main Tessel::strict_fp)
