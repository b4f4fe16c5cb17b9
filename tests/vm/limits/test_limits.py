#!/usr/bin/env python3
"""The heap and the collectors at the process's resource limits: test_limits.py TESSERA LIBLOCK_MEMORY."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESSERA = Path(sys.argv.pop(1)).resolve()
LIBRARY = Path(sys.argv.pop(1)).resolve()
TEST_DIRECTORY = Path(__file__).resolve().parent
COLLECTORS = [f"-XX:+{flag}" for flag in
              subprocess.check_output([TEST_DIRECTORY.parent / "list-collectors", TESSERA], text=True).split()]
GIGABYTE = 1 << 30
NOBODY_UID = 65534


class ResourceLimits(unittest.TestCase):
    directory: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.directory = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.directory.chmod(0o777)
        subprocess.run(["javac", "-d", cls.directory, TEST_DIRECTORY / "AtLimit.java"], check=True)

    def run_scenario(self, name: str, flags: str, prefix: str = "", java: Path = TESSERA) -> str:
        command = [*prefix.split(), str(java), *flags.split(), f"-Djava.library.path={LIBRARY.parent}", "AtLimit", name]
        result = subprocess.run(command, cwd=self.directory, text=True, capture_output=True, timeout=300)
        if result.returncode == 77:
            self.skipTest("mlockall is not permitted")
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def test_default_heap_is_half_of_the_address_space_limit(self) -> None:
        output = self.run_scenario("max-memory", "-XX:MaxRAM=64g -XX:ActiveProcessorCount=2",
                                   f"prlimit --as={8 * GIGABYTE}")
        self.assertEqual(output, "4096\n")

    def test_heap_is_committed_as_it_grows_and_uncommitted_as_it_shrinks(self) -> None:
        small_heap_mb, large_heap_mb = (list(map(int, self.run_scenario("commit", f"-Xms16m -Xmx{size}").split()))
                                        for size in ("1g", "30g"))
        self.assertLess(large_heap_mb[0] - small_heap_mb[0], 32)
        initial_mb, peak_mb, final_mb = large_heap_mb
        self.assertGreater(peak_mb - initial_mb, 200)
        self.assertGreaterEqual(peak_mb - final_mb, 200)

    def test_heap_that_cannot_be_committed_is_an_out_of_memory_error(self) -> None:
        initial_mb = int(self.run_scenario("commit", "-Xms16m -Xmx8g").split()[0])
        for collector in COLLECTORS:
            output = self.run_scenario("exhaust-heap", f"{collector} -Xms16m -Xmx8g",
                                       f"prlimit --data={initial_mb + 200 << 20}")
            self.assertEqual(output, "Java heap space\n", collector)

    def test_new_arrays_are_zero_after_mlockall(self) -> None:
        for collector in ("-XX:+UseG1GC", "-XX:+UseSerialGC"):
            self.assertEqual(self.run_scenario("locked-memory", f"{collector} -Xms8m -Xmx160m"), "0\n", collector)

    def test_collectors_work_at_the_thread_limit(self) -> None:
        # The limit does not apply to root, and another user may be unable to read the build directory.
        java_home = self.directory / "java-home"
        shutil.copytree(TESSERA.parent / "java-home", java_home, symlinks=True)
        (java_home / "lib/server/libjvm.so").unlink()
        shutil.copy(TESSERA.parent / "java-home/lib/server/libjvm.so", java_home / "lib/server")
        uid = os.getuid() or NOBODY_UID
        prefix = "" if os.getuid() else f"setpriv --reuid={uid} --regid={uid} --clear-groups "
        thread_listing = subprocess.run(["ps", "-L", "-U", str(uid), "--no-headers"], capture_output=True).stdout
        prefix += f"prlimit --nproc={len(thread_listing.splitlines()) + 60}"
        for collector in COLLECTORS:
            flags = f"{collector} -Xmx128m -XX:ActiveProcessorCount=8"
            self.assertEqual(self.run_scenario("threads", flags, prefix, java_home / "bin/java"),
                             "OutOfMemoryError\nfinished\n", collector)


if __name__ == "__main__":
    unittest.main()
