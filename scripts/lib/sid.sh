# shellcheck shell=bash disable=SC2154 # tessel_cache comes from kokkos.sh
# Tools and libraries that are newer than the distribution's, from Debian sid. They are unpacked in the cache with all
# that they need, and none is installed. Needs packages.sh and kokkos.sh.

skip_for_want_of() { skip "cannot get $1 from Debian sid: $2"; }

# unpack_sid ARCHITECTURE "PACKAGE..." PREFIX, from the machine's own Debian mirror. apt gets its own source list and an
# empty list of installed packages.
unpack_sid() {
  local architecture=$1 names=$2 prefix=$3 work=$3.download log=$3.log packages package
  read -ra packages <<<"$names"
  have_apt || skip_for_want_of "$names" "there is no apt"
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache/archives/partial,parts} "$prefix"
  touch "$work/status"
  source_mirrors | awk '$(NF-1) !~ /-/ && $NF == "main" { $1 = "deb"; $(NF-1) = "sid"; print }' >"$work/sources.list"
  [[ -s $work/sources.list ]] || skip_for_want_of "$names" "apt has no Debian mirror"
  local apt=(apt-get -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work/cache"
    -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts" -o Debug::NoLocking=true
    -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture")
  say "downloading sid's $names to $prefix; delete that folder to get a newer one"
  { "${apt[@]}" update && "${apt[@]}" install --download-only --yes --no-install-recommends "${packages[@]}"; } \
    >>"$log" 2>&1 || skip_for_want_of "$names" "$(tail -n 3 "$log")"
  for package in "$work"/cache/archives/*.deb; do
    logged "$log" dpkg-deb --extract "$package" "$prefix"
  done
  rm -rf "$work"
}

# Sets sid_kokkos to a folder with sid's Kokkos 5 and the C and C++ libraries that it needs.
ensure_sid_kokkos() {
  sid_kokkos=$tessel_cache/kokkos-sid
  ensure_once "$sid_kokkos" unpack_sid "$(dpkg --print-architecture)" libkokkos-dev
}

# gpu_kokkos_headers FOLDER BACKEND ARCHITECTURE...: sid's Kokkos has the headers of CUDA and HIP, but is configured for
# OpenMP alone. This copies them, configured for Serial and BACKEND. Programs then compile, but cannot be linked.
gpu_kokkos_headers() {
  local folder=$1 backend=$2 setup=$2 defines
  shift 2
  [[ $backend != CUDA ]] || setup=Cuda
  ensure_sid_kokkos
  rm -rf "$folder"
  mkdir -p "$(dirname "$folder")"
  cp -r "$sid_kokkos/usr/include/kokkos" "$folder"
  defines=$(printf '\\n#define KOKKOS_%s' "ENABLE_$backend" "${@/#/ARCH_}")
  sed -i "s/^#define KOKKOS_ENABLE_OPENMP$/#define KOKKOS_ENABLE_SERIAL$defines/" "$folder/KokkosCore_config.h"
  sed -i -E "s/^(#include .*)OPENMP(.*)/\1SERIAL\2\n\1$backend\2/" "$folder"/KokkosCore_Config_{Fwd,Declare}Backend.hpp
  echo "#include <setup/Kokkos_Setup_$setup.hpp>" >"$folder/KokkosCore_Config_SetupBackend.hpp"
  echo "#define DESUL_ATOMICS_ENABLE_$backend" >>"$folder/desul/atomics/Config.hpp"
}

# Unpacks sid's hipcc, and points its programs at sid's loader and libraries. Of the headers only HIP's are kept, so that
# code is compiled against this machine's C and C++ libraries.
unpack_sid_hipcc() {
  local prefix=$1 libraries program
  unpack_sid "$(dpkg --print-architecture)" hipcc "$prefix"
  ensure_packages patchelf
  libraries=$prefix/usr/lib/$(g++ -print-multiarch)
  for program in "$prefix"/usr/bin/hipcc "$prefix"/usr/lib/llvm-*/bin/{clang,lld,clang-offload-bundler}; do
    patchelf --set-interpreter "$libraries"/ld-linux*.so.? "$(realpath "$program")"
    patchelf --force-rpath --set-rpath "$libraries" "$(realpath "$program")"
  done
  # A library with a search path of its own does not take the program's.
  find "$libraries" -maxdepth 1 -type f \( -name 'libLLVM*' -o -name 'libclang-cpp*' \) -exec patchelf --remove-rpath {} +
  find "$prefix/usr/include" -mindepth 1 -maxdepth 1 ! -name hip -exec rm -r {} +
}

# Sets hipcc to the words of a command that runs it.
ensure_sid_hipcc() {
  local prefix=$tessel_cache/hipcc-sid llvm
  ensure_once "$prefix" unpack_sid_hipcc
  llvm=$(echo "$prefix"/usr/lib/llvm-*)
  # shellcheck disable=SC2034 # for the scripts that source this
  hipcc=(env HIP_PLATFORM=amd "HIP_PATH=$prefix/usr" "ROCM_PATH=$prefix/usr" "HIP_CLANG_PATH=$llvm/bin"
    "$prefix/usr/bin/hipcc" "--rocm-device-lib-path=$(echo "$llvm"/lib/clang/*/amdgcn/bitcode)"
    "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")")
}
