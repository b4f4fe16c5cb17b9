#!/usr/bin/env python3
"""JNI's invocation API and the end of the process.

Usage: embedding_test.py TESSERA [TEST...], with embedding_host in EMBEDDING_HOST and the directory of
libnative_interface.so in LD_LIBRARY_PATH.
"""
import os
import signal
import subprocess
import unittest

from probe_case import TESSERA, ProbeCase

JAVA_HOME = TESSERA.parent / 'java-home'
HOST = os.path.abspath(os.environ['EMBEDDING_HOST'])


class EmbeddingTest(ProbeCase):
    def run_host(self, scenario: str, *options: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return self.run_command(HOST, JAVA_HOME / 'lib/server/libjvm.so', scenario, '-Xbatch',
                                f'-Djava.class.path={self.class_path}', *options, env=os.environ | variables)

    def check_host(self, scenario: str, status: int, output: str, *options: str, **variables: str) -> None:
        result = self.run_host(scenario, *options, **variables)
        self.assertEqual((result.returncode, result.stdout), (status, output), result.stderr)

    def test_invalid_option_returns_einval_and_allows_a_retry(self) -> None:
        self.check_host('invalid-option', 0, 'first: -6\nsecond: 0\nthird: -5\n')

    def test_system_exit_calls_the_exit_hook_and_atexit_handlers(self) -> None:
        self.check_host('exit', 7, 'exit hook: 7\natexit handler\n')

    def test_crash_and_failed_boot_call_the_abort_hook(self) -> None:
        self.check_host('abort', -signal.SIGABRT, 'abort hook\n')
        self.check_host('abort', 1, 'abort hook\n', '-XX:MaxMetaspaceSize=100k')

    def test_vfprintf_hook_receives_logs_and_warnings(self) -> None:
        result = self.run_host('vfprintf', '-Xlog:gc', '-Xcheck:jni', '-XX:+PrintCommandLineFlags')
        self.assertRegex(result.stdout, r'\A(hook for std.*\n)+\Z')
        self.assertRegex(result.stdout, r'hook for stdout: .*Using G1')
        self.assertRegex(result.stdout, r'hook for stderr: .*warning: .*-Xcheck:jni')
        self.assertEqual(result.stderr, '')

    def test_earlier_fault_handler_is_chained(self) -> None:
        self.check_host('handler-before', 0, 'host handler: 0x10\nnull check returned -1\n')

    def test_later_fault_handler_is_chained_by_libjsig(self) -> None:
        self.check_host('handler-after', 0, 'host handler: 0x10\nnull check returned -1\n',
                        LD_PRELOAD=str((JAVA_HOME / 'lib/libjsig.so').resolve()))

    def test_attached_thread_with_blocked_signals(self) -> None:
        self.check_host('blocked-signals', 0, 'null check returned -1\n')

    def test_destroy_stops_daemon_threads(self) -> None:
        result = self.run_host('destroy')
        self.assertEqual(result.returncode, 0, result.stderr)
        later_output = result.stdout.split('destroyed: 0\n')[1]
        self.assertIn('attach: -1\n', later_output)
        self.assertLessEqual(later_output.count('tick'), 1)  # a write may already be in native code

    def test_exit_handlers_of_a_library_run(self) -> None:
        for mode, status in (('return', 0), ('exit', 7), ('halt', 7)):
            result = self.run_java('ProcessProbe', 'exit-handlers', mode)
            self.assertEqual((result.returncode, result.stderr), (status, 'atexit handler\ndestructor\n'), mode)


if __name__ == '__main__':
    unittest.main()
