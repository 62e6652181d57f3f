# shellcheck shell=bash
# Messages and Debian packages, for the project's scripts.

say() { printf 'tessel: %s\n' "$*" >&2; }

die() {
  say "$*"
  exit 2
}

# Ends a script that cannot get a tool that it needs. The gate knows this status from a failure.
skipped_status=77
skip() {
  say "SKIPPED: $*"
  exit "$skipped_status"
}

have_apt() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Installs those of the named packages that are missing.
ensure_packages() {
  if ! have_apt; then
    say "no apt here, so assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing missing packages: ${missing[*]}"
  # One unreachable third-party source makes the update fail; the install says whether that mattered.
  "${as_root[@]}" apt-get -qq update || say "apt-get update failed; trying the lists already here"
  # Another script may be installing at the same time.
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 install -y \
    --no-install-recommends "${missing[@]}" >&2
}

# logged LOG COMMAND...: runs a noisy command, and shows the end of its output only if it fails.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 && return
  tail -n 40 "$log" >&2
  die "failed: $* (the whole log is $log)"
}

# One compiler a core, but no more than one for each 2 GiB of memory.
build_jobs() {
  if [[ -n ${CMAKE_BUILD_PARALLEL_LEVEL:-} ]]; then
    echo "$CMAKE_BUILD_PARALLEL_LEVEL"
    return
  fi
  local cores by_memory
  cores=$(getconf _NPROCESSORS_ONLN)
  by_memory=$(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / (2 << 30)))
  echo $((by_memory < 1 ? 1 : by_memory < cores ? by_memory : cores))
}

# Open MPI, unless the machine has an MPI with its headers.
ensure_mpi() {
  if ! command -v mpiexec >/dev/null || ! mpicxx -E -x c++ - <<<'#include <mpi.h>' &>/dev/null; then
    ensure_packages libopenmpi-dev openmpi-bin
  fi
}

# Sets mpi_flags to what a compiler needs to include <mpi.h>.
find_mpi_flags() {
  local word
  ensure_mpi
  mpi_flags=(-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
  for word in $(mpicxx -show); do
    [[ $word != -I* ]] || mpi_flags+=(-isystem "${word#-I}")
  done
}
