#!/usr/bin/env python3
"""Time `spclient upload FILE` and `spclient spgemm A A` with the server up, beside cupy_square.py."""

import argparse
import json
import statistics
import sys
from pathlib import Path

from harness import own_server, timed


def run_ours(client: list[str], file: str) -> tuple[float, float, int]:
    """Give the two commands' times, and the product's entry count."""
    upload_s, _ = timed(*client, "upload", file, "--as", "A")
    spgemm_s, output = timed(*client, "spgemm", "A", "A")
    product = json.loads(output)
    timed(*client, "rm", "A", product["name"])
    return upload_s, spgemm_s, product["nnz"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="a square matrix in Matrix Market")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="where spserver and spclient are")
    parser.add_argument("--runs", type=int, default=3, help="after the first, which is reported apart")
    parser.add_argument("--no-peer", action="store_true", help="leave CuPy out")
    options = parser.parse_args()

    with own_server(options.bin) as client:
        uploads, products, counts = zip(*(run_ours(client, options.file) for _ in range(1 + options.runs)), strict=True)
    first, *totals = (upload + product for upload, product in zip(uploads, products, strict=True))
    ours = statistics.median(totals)
    print(
        f"spclient {ours:.3f} s (upload {statistics.median(uploads[1:]):.3f} s, "
        f"spgemm {statistics.median(products[1:]):.3f} s; first run {first:.3f} s)",
        flush=True,
    )
    if options.no_peer:
        return

    script = str(Path(__file__).with_name("cupy_square.py"))
    times, outputs = zip(*(timed(sys.executable, script, options.file) for _ in range(1 + options.runs)), strict=True)
    if int(outputs[0]) != counts[0]:
        sys.exit(f"the product has {counts[0]} entries, and CuPy's has {int(outputs[0])}")
    theirs = statistics.median(times[1:])
    print(f"CuPy     {theirs:.3f} s (first run {times[0]:.3f} s), {theirs / ours:.2f} times as long")


if __name__ == "__main__":
    main()
