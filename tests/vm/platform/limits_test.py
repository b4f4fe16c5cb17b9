#!/usr/bin/env python3
"""The VM at the limits on open files, file size, threads and native memory.

Usage: limits_test.py TESSERA [TEST...], with the directory of libnative_interface.so in LD_LIBRARY_PATH.
"""
import os
import pathlib
import platform
import resource
import subprocess
import unittest
from collections.abc import Callable

from probe_case import ProbeCase, read_until

needs_compiler = unittest.skipUnless(platform.machine() == 'x86_64', 'only x86-64 has the JIT')


def make_limit_setter(limits: dict[int, tuple[int, int]]) -> Callable[[], None]:
    def set_limits() -> None:
        for kind, values in limits.items():
            resource.setrlimit(kind, values)
    return set_limits


def resume_with_address_limit(process: subprocess.Popen[str], spare_bytes: int) -> None:
    """Limits the address space to its present size plus `spare_bytes`, and lets ProcessProbe continue."""
    page_count = int(pathlib.Path(f'/proc/{process.pid}/statm').read_text().split()[0])
    limit = page_count * resource.getpagesize() + spare_bytes
    resource.prlimit(process.pid, resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
    assert process.stdin
    process.stdin.write('\n')
    process.stdin.flush()


class LimitsTest(ProbeCase):
    def check_boot_failure(self, result: subprocess.CompletedProcess[str], expected: str) -> None:
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stdout + result.stderr, f'(?s)^Error occurred during initialization of .*{expected}')

    def test_max_fd_limit(self) -> None:
        set_limits = make_limit_setter({resource.RLIMIT_NOFILE: (100, 400)})
        self.assertEqual(self.run_java('ProcessProbe', 'open-files', preexec_fn=set_limits).stdout,
                         'opened 300 files\n')
        self.assertIn('Too many open files',
                      self.run_java('-XX:-MaxFDLimit', 'ProcessProbe', 'open-files', preexec_fn=set_limits).stdout)

    def test_partial_heap_dump_is_deleted(self) -> None:
        result = self.run_java('-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError', 'HeapContents',
                               preexec_fn=make_limit_setter({resource.RLIMIT_FSIZE: (100_000, 100_000)}))
        self.assertRegex(result.stdout, r'Unable to create java_pid\d+.hprof: File too large\ncaught')
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_metaspace_too_small_to_boot(self) -> None:
        for size in ('1k', '100k', '1m'):
            self.check_boot_failure(self.run_java(f'-XX:MaxMetaspaceSize={size}', '-version'), 'Metaspace')

    @needs_compiler
    def test_code_cache_reservation_failure(self) -> None:
        result = self.run_java('-Xmx16m', '-XX:ReservedCodeCacheSize=2000m', '-version',
                               preexec_fn=make_limit_setter({resource.RLIMIT_AS: (1 << 30, 1 << 30)}))
        self.check_boot_failure(result, 'ReservedCodeCacheSize')

    @needs_compiler
    def test_compilation_without_a_compiler_thread(self) -> None:
        # The default size of a thread's stack is RLIMIT_STACK. Only Java threads set their own.
        set_limits = make_limit_setter({resource.RLIMIT_STACK: (8 << 30, 8 << 30),
                                        resource.RLIMIT_AS: (4 << 30, 4 << 30)})
        result = self.run_java('-Xmx16m', '-XX:+UseSerialGC', '-XX:+PrintCompilation', 'ProcessProbe', 'null-check',
                               preexec_fn=set_limits)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r'(?s)ProcessProbe::readValue.*null check returned -1')

    @needs_compiler
    def test_compilation_without_native_memory(self) -> None:
        for mode in ('-XX:+BackgroundCompilation', '-XX:-BackgroundCompilation'):
            process = self.start_java('-Xms64m', '-Xmx64m', '-XX:+PrintCompilation', mode, 'ProcessProbe',
                                      'compile-without-memory', env=os.environ | {'MALLOC_ARENA_MAX': '1'})
            read_until(process, 'ready')
            resume_with_address_limit(process, 0)
            output = process.communicate(timeout=300)[0]
            self.assertEqual(process.returncode, 0)
            later_output = output.split('memory freed')[1]
            if mode == '-XX:-BackgroundCompilation':
                self.assertIn('ProcessProbe::computeHash', later_output)

    def test_out_of_memory_errors_at_the_address_limit(self) -> None:
        process = self.start_java('-Xms256m', '-Xmx256m', 'ProcessProbe', 'address-limit')
        read_until(process, 'ready')
        resume_with_address_limit(process, 0)
        self.assertRegex(read_until(process, 'ready'), 'VM native: Native memory\nJNI function: Native memory\n'
                         'notification thread: unable to create native thread')
        resume_with_address_limit(process, 1 << 30)
        self.assertEqual(process.communicate(timeout=300)[0],
                         'JNI function: completed\nnotification thread: completed\n')
        self.assertEqual(process.returncode, 0)


if __name__ == '__main__':
    unittest.main()
