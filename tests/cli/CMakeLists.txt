# The command is tested from outside, against NumPy. The first python3 on the path may not be the one that has it.
find_program(path_python python3)
foreach(candidate IN ITEMS "${path_python}" /usr/bin/python3)
  execute_process(COMMAND "${candidate}" -c "import numpy, PIL" RESULT_VARIABLE missing ERROR_QUIET)
  if(NOT missing)
    set(python "${candidate}")
    break()
  endif()
endforeach()
if(NOT python)
  message(FATAL_ERROR "The tests of the command need Python 3 with NumPy and Pillow; or set TESSEL_BUILD_APPS=OFF")
endif()

function(tessel_cli_test name labels script)
  tessel_add_ctest(cli.${name} "${labels}" 900 "${python}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}"
    $<TARGET_FILE:tessel-cli> ${ARGN})
endfunction()

tessel_cli_test(commands apps commands_test.py Serial)
tessel_cli_test(files apps files_test.py Serial)
tessel_cli_test(plots apps plots_test.py Serial)
foreach(space IN LISTS all_spaces)
  tessel_cli_test(real_data.${space} "apps;${space}" real_data_test.py ${space})
endforeach()
