"""The commands that multiply. Every value is exact in binary, so results are compared exactly."""

from shared_server import WIDE, A, MatrixTest, start_shared_server
from support import (
    BUILD,
    SQUARE_OUTPUT,
    Entries,
    multiply,
    read_entries,
    read_rows,
    running_server,
    transpose,
    write_matrix,
)

SQUARE = multiply(A, A)


def setUpModule() -> None:
    start_shared_server()


class Spgemm(MatrixTest):
    def test_the_main_job_gives_a_temporary_name(self) -> None:
        self.ok("upload", "A.mtx")
        line = self.ok("spgemm", "A", "A")
        self.assertRegex(line, r" 3 x 3   6 entries   csr f64 .* ms on .*\(kept for an hour; --as")
        self.assertEqual(self.entries(line.split()[0]), multiply(A, A))
        self.assertIn("(60 min left)", self.ok("ls"))

    def test_a_temporary_name_shows_the_lifetime_that_the_server_gives(self) -> None:
        with running_server("--backend", "cpu", "--expire", "90") as address:
            self.assertIn("(kept for 90 s;", self.ok("spgemm", "A.mtx", "A.mtx", "--server", address))

    def test_a_named_product(self) -> None:
        self.ok("upload", "wide.mtx")
        product = self.json("spgemm", "wide.T", "wide", "--as", "C")
        self.assertEqual(product["backend"], self.json("status")["backend"])
        self.assertGreater(product["compute_ms"], 0)
        self.assertNotIn("expires_in_s", product)
        self.assertEqual(self.entries("C"), multiply(transpose(WIDE), WIDE))

    def test_from_files_to_a_file_leaves_no_name(self) -> None:
        product = self.json("spgemm", "-o", "C.mtx.gz", "A.mtx", "./A.mtx.T")
        self.assertEqual((product["name"], product["file"]), (None, "C.mtx.gz"))
        self.assertEqual(read_entries(self.work / "C.mtx.gz"), multiply(A, transpose(A)))
        self.assertEqual(self.names(), [])

    def test_a_file_given_twice_is_read_once(self) -> None:
        piped = (self.work / "A.mtx").read_text()
        self.succeeded(self.spclient("spgemm", "/dev/stdin.T", "/dev/stdin", "--as=C", input=piped))
        self.assertEqual(self.entries("C"), multiply(transpose(A), A))

    def test_shapes_that_do_not_fit(self) -> None:
        self.ok("upload", "wide.mtx")
        self.assertRegex(self.fails("spgemm", "wide", "wide"), r"4 is not 2\. Did you mean wide\.T")
        self.assertEqual(self.names(), ["wide"])

    def test_an_unknown_kernel(self) -> None:
        self.assertIn("kernel", self.fails("spgemm", "A.mtx", "A.mtx", "--kernel", "frob"))

    def test_the_example_program(self) -> None:
        self.assertEqual(self.succeeded(self.execute(BUILD / "bin/square")), SQUARE_OUTPUT)


class Options(MatrixTest):
    def square(self, *options: str) -> Entries:
        self.ok("spgemm", "A.mtx", "A.mtx", *options, "-o", "C.mtx", "--replace")
        return read_entries(self.work / "C.mtx")

    def test_scalars(self) -> None:
        for text, alpha in {
            "-2": -2,
            "+.5e1": 5,
            "3i": 3j,
            "i": 1j,
            "-i": -1j,
            "1+2i": 1 + 2j,
            "-25e-2-j": -0.25 - 1j,
            "1e+1+1e+1i": 10 + 10j,
        }.items():
            with self.subTest(text):
                self.assertEqual(self.square("--alpha", text), {at: alpha * value for at, value in SQUARE.items()})

    def test_an_addend(self) -> None:
        addend = transpose(A)
        expected = {at: SQUARE.get(at, 0) + 2j * addend.get(at, 0) for at in SQUARE | addend}
        self.assertEqual(self.square("--add", "A.mtx.T", "--beta", "2i", "--repeatable"), expected)

    def test_filters(self) -> None:
        for options, kept in {
            "--mask A.mtx.T": [(1, 1), (2, 2), (3, 3)],
            "--mask A.mtx --complement": [(3, 2)],
            "--no-diagonal": [(1, 2), (3, 1), (3, 2)],
            "--min 9": [(2, 2), (3, 1), (3, 3)],
            "--top 1": [(1, 2), (2, 2), (3, 3)],
            "--top 1 --no-diagonal --min 8.5": [(3, 1)],
        }.items():
            with self.subTest(options):
                self.assertEqual(self.square(*options.split()), {at: SQUARE[at] for at in kept})

    def test_a_mask_beside_an_addend(self) -> None:
        write_matrix(self.work / "M.mtx", (3, 3), {(1, 2): -7})
        self.assertEqual(self.square("--mask", "M.mtx", "--add", "A.mtx"), {(1, 2): 10})

    def test_the_form_of_the_result(self) -> None:
        matrix = self.json("multiply", "A.mtx", "A.mtx", "--format", "bsr", "--block", "3", "--type", "f32")
        self.assertEqual([matrix[key] for key in ("format", "block", "type", "nnz")], ["bsr", 3, "f32", 9])

    def test_a_dry_run_makes_nothing(self) -> None:
        dry = self.json("spgemm", "A.mtx", "A.mtx", "--dry-run")
        self.assertEqual((dry["name"], dry["nnz"], dry["dry_run"]), (None, len(SQUARE), True))
        self.assertRegex(self.ok("spgemm", "A.mtx", "A.mtx", "--dry-run"), r" 6 entries .*\(dry run")
        self.assertEqual(self.names(), [])
        self.assertEqual(dry["bytes"], self.json("spgemm", "A.mtx", "A.mtx")["bytes"])


class DenseFactors(MatrixTest):
    def setUp(self) -> None:
        super().setUp()
        banner = "%%MatrixMarket matrix array real general\n"
        (self.work / "x.mtx").write_text(banner + "3 1\n1\n2\n3\n")
        (self.work / "X.mtx").write_text(banner + "3 2\n1\n2\n3\n0\n-1\n0\n")
        self.ok("upload", "A.mtx")

    def by_columns(self, line: str) -> list[float]:
        self.assertEqual(self.json(*line.split(), "-o", "out.mtx", "--replace")["format"], "dense")
        return [float(value) for (value,) in read_rows(self.work / "out.mtx")]

    def test_products(self) -> None:
        for line, expected in {
            "spmv A x.mtx": [5, 6, 19],
            "spmv A.T x.mtx --alpha -1 --add x.mtx": [-12, -6, -12],
            "spmm A X.mtx --order row": [5, 6, 19, -2, -3, 0],
            "spmm X.mtx.T A": [13, 0, 8, -3, 15, 0],
            "multiply x.mtx.H x.mtx": [14],
        }.items():
            with self.subTest(line):
                self.assertEqual(self.by_columns(line), expected)

    def test_a_filter_needs_a_sparse_result(self) -> None:
        self.assertEqual(self.json_error("multiply", "A", "x.mtx", "--top", "1")["status"], "invalid")

    def test_info_shows_the_kernels(self) -> None:
        before = self.json("info", "A")
        self.assertIsNone(before["kernel"])
        self.assertIn("general", before["kernels"])
        self.assertEqual(self.json("spmv", "A", "x.mtx", "--kernel", "general")["kernel"], "general")
        self.assertEqual(self.json("info", "A")["kernel"], "general")
        self.assertIn(f"  served by general\n  kernels   {', '.join(before['kernels'])}\n", self.ok("info", "A"))

    def test_prepare_changes_no_result(self) -> None:
        self.assertEqual(self.json("prepare", "A", "--columns", "2", "--order", "col"), self.json("info", "A"))
        self.assertEqual(self.by_columns("spmm A X.mtx"), [5, 6, 19, -2, -3, 0])
        self.assertEqual(self.json_error("prepare", "nobody")["status"], "not_found")

    def test_preparing_a_transpose_shows_what_was_built(self) -> None:
        prepared = self.json("prepare", "A.T")
        self.assertEqual(prepared, self.json("info", "A"))
        self.assertIn("transpose", [form["kind"] for form in prepared["derived"]])
