"""Each way in which another project can use Halogen."""

import platform
import re
import shutil
import subprocess

from consumer import BUILD, CMAKE, HAS_CUDA, SOURCE, ConsumerTest
from programs import main

OLDEST_CPU = {"x86_64": "x86-64", "aarch64": "armv8-a"}[platform.machine()]


class MovedInstall(ConsumerTest):
    def test_holds_real_files_and_no_path_of_this_build(self):
        paths = re.compile(f"{re.escape(str(SOURCE))}/|{re.escape(str(BUILD))}/|/first/".encode())
        prefix = self.install()
        self.assertEqual([path for path in prefix.rglob("*") if path.is_symlink()], [])
        texts = [*prefix.rglob("*.cmake"), *prefix.rglob("*.hpp")]
        self.assertIn(prefix / "include/halogen/halogen.hpp", texts)
        self.assertEqual([path for path in texts if paths.search(path.read_bytes())], [])

    def test_libraries_suit_any_cpu(self):
        self.build = BUILD
        for source, command in self.commands().items():
            if re.search(r"/halogen_(core|storage|comm|simulators|io|app|tool)\.dir", str(command)):
                self.assertNotIn("-march=native", str(command), source)

    def test_flags_are_the_consumers_but_cannot_change_results(self):
        prefix = self.install()
        self.configure(halogen_ROOT=prefix, HALOGEN_CUDA="OFF", HALOGEN_CPU_ARCH=OLDEST_CPU)
        chosen = [word for word in self.model_command() if word.startswith(("-march", "-O"))]
        self.assertEqual(chosen, [f"-march={OLDEST_CPU}", "-O3"])

        self.configure("-ffast-math", HALOGEN_CPU_ARCH="native")
        self.compile()
        self.check_result()
        self.assertIn("Blur", self.call(prefix / "bin/halogen", "info", "out"))

        # Flags that come after Halogen's cannot be undone, so they are refused.
        overridden = [*self.model_command(), "-ffast-math", "-E"]
        self.assertIn("remove them", self.call(*overridden, status=1, cwd=self.build))
        self.configure("-ffast-math", CMAKE_EXE_LINKER_FLAGS="-Ofast")
        self.compile()
        self.assertIn("subnormal", self.call(self.build / "blur", status=2))


class Headers(ConsumerTest):
    def test_each_compiles_alone(self):
        self.check_headers("*.hpp", HALOGEN_CUDA="OFF")

    def check_headers(self, pattern, **variables):
        prefix = self.install()
        self.configure("-O0", halogen_ROOT=prefix, **variables)
        command = self.model_command()
        headers = sorted((prefix / "include").rglob(pattern))
        self.assertTrue(headers)
        source = self.project / "header.cpp"
        command = [source if word.endswith("/blur.cpp") else word for word in command]
        check = [] if "nvcc" in command[0] else ["-fsyntax-only"]
        for header in headers:
            with self.subTest(header=header.name):
                source.write_text(f"#include <{header.relative_to(prefix / 'include')}>\n")
                self.call(*command, *check, cwd=self.build)


class Fetched(ConsumerTest):
    def test_builds_only_the_libraries(self):
        self.configure(HALOGEN_URL=self.repository(), HALOGEN_CUDA="OFF")
        for source, command in self.commands().items():
            self.assertNotRegex(str(source), r"halogen-src/(tests|examples|benchmarks|src/tool)/")
            self.assertIn("-O3", command)

        self.configure("-O0", CMAKE_UNITY_BUILD="ON", CMAKE_UNITY_BUILD_BATCH_SIZE=0)
        self.compile()
        self.check_result()
        self.call(CMAKE, "--install", self.build, "--prefix", "nothing")
        self.assertFalse((self.folder / "nothing").exists())


class NewProject(ConsumerTest):
    def test_builds_against_the_build_folder(self):
        self.launch("halogen", "new", "cube", "--dims", 3)
        self.project = self.folder / "cube"
        self.configure(halogen_ROOT=BUILD, HALOGEN_CUDA="OFF", CMAKE_BUILD_TYPE="Debug")
        self.compile()
        self.call(self.build / "cube", "--size", "9x8x7", "--steps", 3)
        self.assertTrue((self.folder / "out/snapshot_00000003.hdf").exists())


class PackageTest(ConsumerTest):
    def pack(self, generator, pattern):
        settings = BUILD / "CPackConfig.cmake"
        self.call(
            CMAKE.with_name("cpack"), "--config", settings, "-G", generator, "-B", self.folder
        )
        (package,) = self.folder.glob(pattern)
        return package


class DebianPackage(PackageTest):
    def test_names_its_dependencies_and_works(self):
        if not shutil.which("dpkg-shlibdeps") or subprocess.call(["dpkg", "-S", CMAKE]) != 0:
            self.skipTest("this build does not stand on Debian's packages")
        package = self.pack("DEB", "halogen_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for name in ("libc6", "libstdc++6", "libopenmpi-dev", "libhdf5-", "libhwloc-dev", "g++"):
            self.assertIn(name, depends)
        self.assertIn("libudunits2-0", depends)
        self.assertNotIn("gdal", depends)
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_package(self.folder / "root/usr")


class Tarball(PackageTest):
    def test_works_where_it_is_unpacked(self):
        package = self.pack("TGZ", "halogen-*.tar.gz")
        self.call("tar", "-xf", package)
        self.check_package(self.folder / package.name.removesuffix(".tar.gz"))


class CudaTest(ConsumerTest):
    def setUp(self):
        if not HAS_CUDA:
            self.skipTest("this build has no CUDA")
        super().setUp()

    def compile_with_fast_math(self):
        self.configure(halogen_ROOT=self.install(), CMAKE_CUDA_FLAGS="--use_fast_math")
        self.compile()


class CudaInstall(CudaTest, Headers):
    def test_each_compiles_alone(self):
        self.check_headers("*.cuh")

    def test_kernels_stay_exact_under_fast_math(self):
        self.compile_with_fast_math()
        self.check_result("--backend", "cpu")
        command = [word for word in self.model_command() if word != "-c"]
        command = [word for word in command if not word.startswith("--generate-code")]
        command[command.index("-o") + 1] = "blur.ptx"
        self.call(*command, "--ptx")
        code = (self.folder / "blur.ptx").read_text()
        self.assertIn("div.rn.f32", code)
        self.assertEqual(re.findall(r"\S*(?:\.ftz|\.approx|fma\.rn)\S*", code), [])

    def test_a_function_without_halogen_fn_is_an_error(self):
        model = self.project / "blur.cpp"
        model.write_text(model.read_text().replace("HALOGEN_FN ", ""))
        self.configure(halogen_ROOT=self.install())
        self.assertIn(
            "calling a __host__ function",
            self.call(*self.model_command(), status=1, cwd=self.build),
        )


class CudaFetched(CudaTest):
    def test_enables_cuda_for_the_consumer(self):
        self.configure("-O0", HALOGEN_URL=self.repository(), CMAKE_UNITY_BUILD="ON")
        self.assertIn("nvcc", self.model_command()[0])
        self.compile()
        self.check_result()


class OnGpu(CudaTest):
    def test_gives_the_same_bits_under_fast_math(self):
        if not shutil.which("nvidia-smi") or subprocess.call(["nvidia-smi", "-L"]) != 0:
            self.skipTest("there is no GPU")
        self.compile_with_fast_math()
        self.check_result("--backend", "cuda")


if __name__ == "__main__":
    main()
