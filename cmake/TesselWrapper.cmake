# tessel-check-c++: one copy for the build tree, and one to install, which finds the rest from its own place.

# The arguments are the functions that the linker sends to the checker.
function(tessel_add_compiler_wrapper)
  list(TRANSFORM ARGN PREPEND "--wrap=" OUTPUT_VARIABLE wraps)
  list(JOIN wraps , wraps)
  foreach(family GNU Clang)
    tessel_instrumentation_flags(flags ${family})
    list(FILTER flags EXCLUDE REGEX "^-fsanitize=thread$")
    list(JOIN flags " " flags)
    string(REPLACE "SHELL:" "" flags_for_${family} "${flags}")
  endforeach()
  set(source "${PROJECT_SOURCE_DIR}/cmake/tessel-check-c++")

  set(include_dir "${PROJECT_SOURCE_DIR}/lib/include")
  set(library_dir "${CMAKE_CURRENT_BINARY_DIR}")
  set_target_properties(tessel_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${library_dir}>")
  configure_file("${source}" "${PROJECT_BINARY_DIR}/bin/tessel-check-c++" @ONLY)

  file(RELATIVE_PATH include_dir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  file(RELATIVE_PATH library_dir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  configure_file("${source}" "${PROJECT_BINARY_DIR}/to-install/tessel-check-c++" @ONLY)
endfunction()
