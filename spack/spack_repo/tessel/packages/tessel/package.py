# SPDX-License-Identifier: BSD-3-Clause
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Tessel(CMakePackage, CudaPackage, ROCmPackage):
    """Sort, histogram, LU, tournament selection and a work queue for Kokkos codes, with the
    same bits on every backend, and a race checker for Kokkos kernels."""

    # Tessel has no public address, so the source is the clone that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=True, description="Run on Kokkos's OpenMP backend")
    variant("mpi", default=False, description="Build Tessel::mpi, the calls across ranks")
    variant("kernels", default=False, description="Build Tessel::sparse, on Kokkos Kernels")
    variant("highway", default=True, description="Use Highway for SIMD on the host")
    variant("check", default=True, description="Build the checker and the Reference space")
    variant("apps", default=True, description="Build the commands tessel and tessel-pic")
    variant("tests", default=False, description="Build the tests, which --test=root then runs")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    # Serial is the oracle that every other space is compared with.
    depends_on("kokkos@3.4: +serial ~cmake_lang")
    for backend in ("openmp", "cuda", "rocm"):
        depends_on(f"kokkos+{backend}", when=f"+{backend}")
    # Kokkos with a GPU backend makes all its users need that compiler.
    depends_on("kokkos~cuda", when="~cuda")
    depends_on("kokkos~rocm", when="~rocm")

    depends_on("kokkos@4.7.01:", when="+cuda")
    depends_on("kokkos+wrapper", when="+cuda %cxx=gcc")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
        depends_on(f"kokkos-kernels+cuda cuda_arch={arch}", when=f"+kernels+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")
    conflicts("+cuda", when="cuda_arch=none", msg="name the GPU, as in cuda_arch=90")
    conflicts("+cuda", when="+rocm", msg="Kokkos has one GPU backend at a time")

    depends_on("mpi", when="+mpi")
    depends_on("kokkos-kernels", when="+kernels")
    # Earlier releases install no CMake package.
    depends_on("highway@1.0.4:", when="+highway")
    depends_on("boost@1.71: +context", when="+check")
    # The checker's reports get their source lines from addr2line.
    depends_on("binutils", type="run", when="+check")
    depends_on("bash", type="run", when="+check")

    conflicts("~check", when="+apps", msg="the command runs on the checker's Reference space")
    depends_on("cli11@2:", type="build", when="+apps")
    depends_on("icu4c", when="+apps")
    depends_on("nlohmann-json@3.9:", type="build", when="+apps")
    depends_on("libpng", when="+apps")
    depends_on("zlib-api", when="+apps")

    conflicts("~check", when="+tests", msg="the tests run on the checker's Reference space")
    with when("+tests"):
        depends_on("googletest+gmock")
        depends_on("random123", type="build")
        depends_on("git", type="build")
        depends_on("python@3.9:", type="build")
        depends_on("py-numpy", type="build", when="+apps")
        depends_on("py-pillow", type="build", when="+apps")

    sanity_check_is_file = [join_path("include", "tessel", "tessel.hpp")]

    consumers = join_path("tests", "consumers")

    def compiler_args(self):
        """Kokkos's GPU backends need their own compiler, for Tessel and for its users."""
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        if self.spec["kokkos"].satisfies("+wrapper"):
            return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]
        return []

    def cmake_args(self):
        args = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define_from_variant("TESSEL_BUILD_MPI", "mpi"),
            self.define_from_variant("TESSEL_BUILD_SPARSE", "kernels"),
            self.define_from_variant("TESSEL_USE_HIGHWAY", "highway"),
            self.define_from_variant("TESSEL_BUILD_CHECK", "check"),
            self.define_from_variant("TESSEL_BUILD_APPS", "apps"),
            self.define_from_variant("TESSEL_BUILD_TESTS", "tests"),
        ]
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        return args + self.compiler_args()

    def check(self):
        if self.spec.satisfies("+tests"):
            with working_dir(self.build_directory):
                ctest("--output-on-failure", "--label-exclude", "stress", parallel=False)

    @run_after("install")
    def keep_consumer(self):
        cache_extra_test_sources(self, [self.consumers])

    def test_consumer(self):
        """build and run a project that sorts, bins and solves with the installed package"""
        source = join_path(self.test_suite.current_test_cache_dir, self.consumers, "installed")
        cmake = Executable(self.spec["cmake"].prefix.bin.cmake)
        prefix = self.define("Tessel_ROOT", self.prefix)
        cmake("-S", source, "-B", "consumer", prefix, *self.compiler_args())
        cmake("--build", "consumer")
        Executable(join_path("consumer", "my_code"))()
        if self.spec.satisfies("+check"):
            Executable(join_path("consumer", "my_checks"))()
