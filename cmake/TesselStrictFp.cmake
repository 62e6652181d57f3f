# Tessel::strict_fp: the flags under which a target's own products and sums are each rounded, in the order written. They
# depend on the user's compilers, so an installed package includes this file too, once Kokkos has been found.

# Sets `result` to the flags for one of the host's compilers, or for Clang on a GPU. The version may be unknown.
function(tessel_strict_fp_flags result id version)
  # Clang and icpx warn that an earlier flag is undone. The warning has had two names.
  set(quiet -Wno-unknown-warning-option -Wno-overriding-option -Wno-overriding-t-option)
  set(flags "")
  if(id STREQUAL "IntelLLVM")
    set(flags -fp-model=precise -ffp-contract=off ${quiet})
  elseif(id MATCHES "Clang")
    set(flags -fno-fast-math -ffp-contract=off ${quiet})
  elseif(id STREQUAL "GNU")
    set(flags -fno-fast-math -ffp-contract=off)
    # Each vectoriser of GCC 12.1 and 12.2 fuses a complex product whatever -ffp-contract says. Other versions are
    # known not to on x86-64 alone. They are named singly, because -fno-tree-vectorize leaves one on in an `omp simd` loop.
    if(version MATCHES "^(12[.][012]([.]|$)|$)" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      list(APPEND flags -fno-tree-slp-vectorize -fno-tree-loop-vectorize)
    endif()
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Sets `result` to a generator expression for whether nvcc compiles a target's C++.
function(tessel_cxx_goes_to_nvcc result)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --version OUTPUT_VARIABLE version ERROR_QUIET)
  set(kokkos_flags "")
  if(TARGET Kokkos::kokkoscore)
    get_target_property(kokkos_flags Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  endif()
  if(version MATCHES "nvcc: NVIDIA")  # nvcc_wrapper, which CMake takes for the host's compiler
    set(${result} 1 PARENT_SCOPE)
  elseif(kokkos_flags MATCHES "(^|[:;])-arch=sm_|extended-lambda")
    # kokkos_launch_compiler sends to nvcc just those targets that have Kokkos's definition.
    set(${result} "$<IN_LIST:KOKKOS_DEPENDENCE,$<TARGET_PROPERTY:COMPILE_DEFINITIONS>>" PARENT_SCOPE)
  else()
    set(${result} 0 PARENT_SCOPE)
  endif()
endfunction()

function(tessel_add_strict_fp_target)
  # Each set is a SHELL: group, or CMake would drop a flag that the target has earlier, before one that undoes it. A
  # language may be enabled later, so each has the flags of every compiler.
  set(options "")
  foreach(language C CXX CUDA HIP)
    foreach(id GNU Clang AppleClang IntelLLVM)
      tessel_strict_fp_flags(flags ${id} "${CMAKE_${language}_COMPILER_VERSION}")
      list(JOIN flags " " flags)
      list(APPEND options "$<$<COMPILE_LANG_AND_ID:${language},${id}>:SHELL:${flags}>")
    endforeach()
  endforeach()

  tessel_cxx_goes_to_nvcc(goes_to_nvcc)
  list(APPEND options "$<$<AND:$<COMPILE_LANGUAGE:CXX>,${goes_to_nvcc}>:--fmad=false>")

  # With CUDA as a language of its own, nvcc's host compiler need not be that of C++.
  get_filename_component(host "${CMAKE_CUDA_HOST_COMPILER}" NAME)
  if(host MATCHES "clang")
    tessel_strict_fp_flags(flags Clang "")
  elseif(host MATCHES "icpx")
    tessel_strict_fp_flags(flags IntelLLVM "")
  else()
    tessel_strict_fp_flags(flags GNU "${CMAKE_CUDA_HOST_COMPILER_VERSION}")
  endif()
  list(JOIN flags "," flags)
  list(APPEND options "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:SHELL:--fmad=false -Xcompiler=${flags}>")

  add_library(Tessel::strict_fp INTERFACE IMPORTED GLOBAL)
  set_property(TARGET Tessel::strict_fp PROPERTY INTERFACE_COMPILE_OPTIONS ${options})
  # A program that is linked with -ffast-math starts with subnormal numbers flushed to zero.
  set_property(TARGET Tessel::strict_fp PROPERTY INTERFACE_LINK_OPTIONS
    "$<$<LINK_LANG_AND_ID:CXX,GNU,Clang,AppleClang,IntelLLVM>:-fno-fast-math>")
endfunction()

if(NOT TARGET Tessel::strict_fp)
  tessel_add_strict_fp_target()
endif()
