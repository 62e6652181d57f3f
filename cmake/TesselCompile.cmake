# How Tessel's own targets are compiled. Nothing here reaches a user's targets.

# Warnings, the language level, and IEEE arithmetic: these options come after CMAKE_CXX_FLAGS, and undo any fast-math.
function(tessel_own_target target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
    target_compile_options(${target} PRIVATE -fp-model=precise)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "NVHPC")
    target_compile_options(${target} PRIVATE -Kieee)
  else()
    target_compile_options(${target} PRIVATE -fno-fast-math)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${TESSEL_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang|IntelLLVM")
    # Clang warns that a fast-math flag is undone. The warning has had two names.
    target_compile_options(${target} PRIVATE -Wno-unknown-warning-option -Wno-overriding-option -Wno-overriding-t-option)
  endif()
endfunction()

# A target with no Kokkos in it, which a GPU compiler should pass to the host's.
function(tessel_host_target target)
  tessel_own_target(${target})
  get_filename_component(compiler "${CMAKE_CXX_COMPILER}" NAME)
  if(compiler STREQUAL "nvcc_wrapper")
    target_compile_options(${target} PRIVATE --host-only)
  elseif(compiler STREQUAL "hipcc")
    target_compile_options(${target} PRIVATE -xc++)
  endif()
endfunction()
