# tessel_instrument(TARGET): compiles a library or program so that tessel::check sees the loads, stores and atomics of
# its kernels. Whatever links the target gets the checker's callbacks, but is not itself instrumented.
function(tessel_instrument target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Tessel::check)
    return()
  endif()
  # Properties, because target_link_libraries refuses to mix its plain and keyword forms on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Tessel::check)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Tessel::callbacks)
endfunction()

# Sets `result` to the flags that instrument code for the checker, with GCC 11 or later or with Clang.
function(tessel_instrumentation_flags result family)
  # A fixed-size memcpy or memset must stay a call, and link-time optimisation would compile the code again.
  set(flags -fsanitize=thread -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset -U_FORTIFY_SOURCE -fno-lto)
  if(family STREQUAL "GNU")
    list(APPEND flags -Wno-tsan --param=tsan-distinguish-volatile=1)
  else()
    # Clang leaves out a load that a store follows, and any access of more than 16 bytes.
    list(APPEND flags "SHELL:-mllvm -tsan-instrument-read-before-write" "SHELL:-mllvm -tsan-distinguish-volatile"
      -fno-vectorize -fno-slp-vectorize)
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Gives Tessel::check its compiler flags. They depend on the user's compiler, so an installed package adds them when it
# is found, and Tessel's own build passes BUILD_INTERFACE to keep them out of that package.
function(tessel_add_instrumentation_flags target)
  get_filename_component(compiler "${CMAKE_CXX_COMPILER}" NAME)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    tessel_instrumentation_flags(flags GNU)
    if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
      list(FILTER flags EXCLUDE REGEX "tsan")
    endif()
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
    tessel_instrumentation_flags(flags Clang)
    if(compiler STREQUAL "hipcc")
      list(TRANSFORM flags REPLACE "^-fsanitize=thread$" "SHELL:-Xarch_host -fsanitize=thread")
    endif()
  else()
    return()  # a check then reports `unchecked`
  endif()
  # Reports need line tables. A build that has full debug information keeps it.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  set(all_flags " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ")
  if(NOT all_flags MATCHES " -g(gdb)?[23]? ")
    list(APPEND flags "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>")
  endif()
  list(TRANSFORM flags REPLACE "^(.+)$"
    "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:$<BOOL:$<TARGET_PROPERTY:TESSEL_HAS_OTHER_SANITIZER>>>>:\\1>")
  if(ARGN)
    list(TRANSFORM flags REPLACE "^(.+)$" "$<BUILD_INTERFACE:\\1>")
  endif()
  set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS ${flags})
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL tessel_mark_other_sanitizers "${CMAKE_SOURCE_DIR}")
endfunction()

# The instrumentation cannot be combined with another sanitizer's. A target that has one is left as it is, and can still
# use Reference.
function(tessel_mark_other_sanitizers directory)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  get_directory_property(flags DIRECTORY "${directory}" DEFINITION CMAKE_CXX_FLAGS)
  get_directory_property(type_flags DIRECTORY "${directory}" DEFINITION CMAKE_CXX_FLAGS_${build_type})
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(options ${target} COMPILE_OPTIONS)
    if("${flags} ${type_flags} ${options}" MATCHES "-fsanitize=[a-z,]*(address|thread|memory|leak)")
      set_property(TARGET ${target} PROPERTY TESSEL_HAS_OTHER_SANITIZER ON)
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    tessel_mark_other_sanitizers("${subdirectory}")
  endforeach()
endfunction()
