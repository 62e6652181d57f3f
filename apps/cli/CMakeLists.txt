find_package(ICU REQUIRED COMPONENTS uc data)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tessel_cli_files STATIC
  io/cells.cpp io/columns.cpp io/declared_tables.cpp io/delimited.cpp io/file.cpp io/find_table.cpp io/formats.cpp
  io/gzip.cpp io/matrix_market.cpp io/memory.cpp io/message.cpp io/npy.cpp io/number.cpp io/number_survey.cpp
  io/output.cpp io/plot.cpp io/png.cpp io/row_audit.cpp io/rows.cpp io/sample.cpp io/separator.cpp
  io/table_form.cpp io/unicode.cpp)
tessel_host_target(tessel_cli_files)
target_link_libraries(tessel_cli_files PUBLIC tessel_app_common PRIVATE ICU::uc ICU::data PNG::PNG ZLIB::ZLIB)

# The rest of the command that needs no Kokkos.
add_library(tessel_cli_host OBJECT
  main.cpp check/sarif.cpp check/seed_run.cpp commands/check.cpp
  commands/demo.cpp commands/doctor.cpp commands/histogram.cpp commands/mandelbrot.cpp commands/select.cpp
  commands/solve.cpp commands/sort.cpp commands/square_matrix.cpp)
tessel_host_target(tessel_cli_host)
target_link_libraries(tessel_cli_host PRIVATE tessel_cli_files CLI11::CLI11 nlohmann_json::nlohmann_json)
configure_file(build_info.hpp.in build_info.hpp)
target_include_directories(tessel_cli_host PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/lib/include"
  "${PROJECT_SOURCE_DIR}/lib/src")

add_executable(tessel-cli
  kernels/founding_cases.cpp kernels/histogram_on.cpp kernels/mandelbrot_on.cpp kernels/runtime.cpp
  kernels/select_on.cpp kernels/solve_on.cpp kernels/sort_on.cpp kernels/golden_cases_on.cpp)
tessel_own_target(tessel-cli)
target_link_libraries(tessel-cli PRIVATE tessel_cli_host tessel_cli_files Tessel::reference)
# Compiled as one file, these parse Kokkos once and share their instantiations.
set_target_properties(tessel-cli PROPERTIES OUTPUT_NAME tessel UNITY_BUILD ON)
