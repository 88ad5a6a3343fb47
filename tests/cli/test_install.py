"""An installation, moved after it was made, serves programs that are built against it."""

import os
import shlex

from support import BUILD, EXAMPLES, SQUARE_OUTPUT, Argument, CliTest, running_server

FILE_READER = """
#include <spfile.h>
int main(int argc, char **argv) {
    sp_host_matrix matrix;
    spfile_error error;
    int failed = spfile_read(argv[argc - 1], NULL, &matrix, &error) || matrix.rows != 9;
    sp_host_free(&matrix);
    return failed;
}
"""
FILE_READER_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(reader C)
find_package(spclient REQUIRED)
add_executable(reader reader.c)
target_link_libraries(reader spclient::spfile)
"""


class Installation(CliTest):
    def setUp(self) -> None:
        super().setUp()
        self.output("cmake", "--install", BUILD, "--prefix", self.work / "first")
        self.prefix = (self.work / "first").rename(self.work / "moved")
        self.lib = next(self.prefix.rglob("libspclient.so")).parent
        self.env["SPSERVER_ADDRESS"] = self.resources.enter_context(running_server("--backend", "cpu"))
        (self.work / "reader.c").write_text(FILE_READER)

    def output(self, *command: Argument) -> str:
        return self.succeeded(self.execute(*command))

    def build_with_pkg_config(self, source: Argument, package: str) -> None:
        self.env["PKG_CONFIG_PATH"] = str(self.lib / "pkgconfig")
        flags = self.output("pkg-config", "--cflags", "--libs", package)
        flags += os.environ.get("CFLAGS", "")
        compiler = os.environ.get("CC", "cc")
        self.output(compiler, "-std=c11", source, *shlex.split(flags), f"-Wl,-rpath,{self.lib}")

    def build_with_cmake(self, source: Argument, build: str) -> None:
        self.output("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output("cmake", "--build", build)

    def test_pkg_config(self) -> None:
        self.build_with_pkg_config(EXAMPLES / "square.c", "spclient")
        self.assertEqual(self.output("./a.out"), SQUARE_OUTPUT)
        self.build_with_pkg_config("reader.c", "spfile")
        self.output("./a.out", EXAMPLES / "A.mtx")

    def test_find_package(self) -> None:
        self.build_with_cmake(EXAMPLES, "example")
        self.assertEqual(self.output("example/square"), SQUARE_OUTPUT)
        (self.work / "CMakeLists.txt").write_text(FILE_READER_PROJECT)
        self.build_with_cmake(".", "files")
        self.output("files/reader", EXAMPLES / "A.mtx")

    def test_the_programs_run_on_the_installed_libraries(self) -> None:
        self.program = self.prefix / "bin/spclient"
        self.assertEqual(self.json("upload", EXAMPLES / "A.mtx")["nnz"], 33)
        self.assertNotIn(f"{BUILD}/lib", self.output("ldd", self.program))
        self.assertIn("--listen", self.output(self.prefix / "bin/spserver", "--help"))

    def test_the_library_exports_only_its_api(self) -> None:
        symbols = self.output("nm", "-Dj", "--defined-only", self.lib / "libspclient.so").split()
        self.assertIn("sp_type_size", symbols)
        self.assertEqual([name for name in symbols if not name.startswith(("sp_", "__odr"))], [])
