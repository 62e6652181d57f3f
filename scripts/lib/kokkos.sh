# shellcheck shell=bash
# Builds Kokkos from the distribution's `trilinos` source package, in a cache outside the checkout.
# Needs packages.sh.

tessel_cache=$(realpath -m "${TESSEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tessel}")
# shellcheck disable=SC2034 # for the scripts that source this
host_kokkos=$tessel_cache/kokkos-host

# Prints a deb-src line for each of the machine's own Debian or Ubuntu mirrors.
source_mirrors() {
  local origin uri suite component entry key
  # shellcheck disable=SC2016 # the $(...) fields are apt's
  apt-get indextargets --format '$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)|$(SOURCESENTRY)' \
    'Created-By: Packages' |
    while IFS='|' read -r origin uri suite component entry; do
      [[ $origin == Debian || $origin == Ubuntu ]] || continue
      key=$(grep -m1 -oiP 'signed-by[=:] *\K/[^] ]+' "${entry%:*}" || true)
      echo "deb-src ${key:+[signed-by=$key] }$uri $suite $component"
    done | sort -u
}

# Leaves the sources in $tessel_cache/source/{kokkos,kokkos-kernels}. apt gets its own source list and
# state folder, so the machine's configuration stays as it is.
download_kokkos_source() {
  [[ -d $tessel_cache/source ]] && return
  have_apt || die "no apt here to get Kokkos with: set Kokkos_ROOT to a Kokkos install"
  ensure_packages xz-utils
  local work=$tessel_cache/download log=$tessel_cache/download.log
  rm -rf "$work" "$log"
  mkdir -p "$work"/{lists/partial,cache,parts,source}
  local apt=(apt-get -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
  source_mirrors >"$work/sources.list"
  if [[ ! -s $work/sources.list ]]; then # a machine whose package lists were never fetched, or were deleted
    "${apt[@]}" update >>"$log" 2>&1 || true
    printf 'Dir::State::Lists "%s";\n' "$work/lists" >"$work/apt.conf"
    APT_CONFIG=$work/apt.conf source_mirrors >"$work/sources.list"
  fi
  [[ -s $work/sources.list ]] || die "apt has no Debian or Ubuntu mirror: set Kokkos_ROOT to a Kokkos install"

  say "downloading the trilinos source package, which holds Kokkos"
  apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts")
  "${apt[@]}" update >>"$log" 2>&1 || true # some mirrors have no sources; the download says whether that matters
  logged "$log" env -C "$work" "${apt[@]}" source --download-only trilinos
  logged "$log" tar -C "$work/source" -xf "$work"/trilinos_*.orig.tar.?z --strip-components=2 \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos' '*/packages/kokkos-kernels'
  mv "$work/source" "$tessel_cache/source"
  rm -rf "$work"
}

# build_package PACKAGE PREFIX CMAKE_ARGUMENT...
build_package() {
  local package=$1 prefix=$2
  shift 2
  local build=$prefix.build log=$prefix.log
  rm -rf "$build"
  logged "$log" cmake -S "$tessel_cache/source/$package" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON "$@"
  logged "$log" cmake --build "$build" --target install --parallel "$(build_jobs)"
  rm -rf "$build"
}

build_host_kokkos() {
  say "building Kokkos (Serial and OpenMP) and Kokkos Kernels in $1; this is done once"
  # No architecture is named, so the cache suits any CPU.
  build_package kokkos "$1" -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON
  build_package kokkos-kernels "$1" -DKokkos_ROOT="$1" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
}

# ensure_once PREFIX MAKER...: runs `MAKER... PREFIX` unless an earlier run finished. Safe to interrupt,
# and to run from several checkouts at once.
ensure_once() {
  local prefix=$1
  shift
  mkdir -p "$tessel_cache"
  (
    flock 9
    [[ -e $prefix.done && -d $prefix ]] && exit
    rm -rf "$prefix" "$prefix.log" "$prefix.done"
    "$@" "$prefix"
    touch "$prefix.done"
  ) 9>"$tessel_cache/lock"
}

with_kokkos_source() {
  download_kokkos_source
  "$@"
}

# ensure_kokkos PREFIX BUILDER: the same for a builder that needs the sources.
ensure_kokkos() { ensure_once "$1" with_kokkos_source "$2"; }
