#!/usr/bin/env python3
"""What the VM does as a process: dumps, signals and crashes.

Usage: process_test.py TESSERA [TEST...], with the directory of libnative_interface.so in LD_LIBRARY_PATH.
"""
import collections
import signal
import socket
import struct
import unittest

from probe_case import ProbeCase, read_until

VALUE_FORMATS = {2: 'Q', 4: '?', 5: 'H', 6: 'f', 7: 'd', 8: 'b', 9: 'h', 10: 'i', 11: 'q'}  # by HPROF type
REFERENCE = 2
ROOT_FORMATS = {0x01: 'QQ', 0x03: 'QII', 0x05: 'Q', 0x08: 'QII'}


class HeapDump:
    """An HPROF file, read strictly."""

    def __init__(self, path):
        self.data, self.offset = path.read_bytes(), 0
        self.strings, self.class_names, self.classes, self.arrays, self.instances, self.roots = {}, {}, {}, {}, {}, []
        assert self.read_values('19sIQ')[:2] == (b'JAVA PROFILE 1.0.2\0', 8)
        while self.offset < len(self.data):
            tag, _, length = self.read_values('BII')
            end = self.offset + length
            if tag == 0x01:
                object_id, text = self.read_values(f'Q{length - 8}s')
                self.strings[object_id] = text.decode(errors='replace')
            elif tag == 0x02:
                _, object_id, _, name = self.read_values('IQIQ')
                self.class_names[object_id] = self.strings[name]
            elif tag == 0x1c:
                while self.offset < end:
                    self.read_subrecord()
                assert self.offset == end
            self.offset = end
        assert tag == 0x2c

    def read_values(self, struct_format):
        values = struct.unpack_from('>' + struct_format, self.data, self.offset)
        self.offset += struct.calcsize('>' + struct_format)
        return values

    def read_subrecord(self):
        tag, = self.read_values('B')
        if tag in ROOT_FORMATS:
            self.roots.append(self.read_values(ROOT_FORMATS[tag])[0])
            return
        object_id, _ = self.read_values('QI')
        if tag == 0x20:
            superclass_id = self.read_values('6QIH')[0]
            statics = {}
            for _ in range(*self.read_values('H')):
                name, value_type = self.read_values('QB')
                statics[self.strings[name]], = self.read_values(VALUE_FORMATS[value_type])
            self.classes[object_id] = superclass_id, statics, [self.read_values('QB')
                                                               for _ in range(*self.read_values('H'))]
        elif tag == 0x21:
            class_id, length = self.read_values('QI')
            self.instances[object_id] = class_id, *self.read_values(f'{length}s')
        else:
            length, value_type = (self.read_values('IQ')[0], REFERENCE) if tag == 0x22 else self.read_values('IB')
            self.arrays[object_id] = value_type, self.read_values(f'{length}{VALUE_FORMATS[value_type]}')

    def decode_fields(self, object_id):
        """Returns (name, type, value) for each field of an instance."""
        class_id, contents = self.instances[object_id]
        declared_fields = []
        while class_id:
            class_id, _, class_fields = self.classes[class_id]
            declared_fields += class_fields
        values = struct.unpack('>' + ''.join(VALUE_FORMATS[value_type] for _, value_type in declared_fields), contents)
        return [(self.strings[name], value_type, value) for (name, value_type), value in zip(declared_fields, values)]

    def iterate_references(self):
        yield from self.roots
        for object_id in self.instances:
            yield from (value for _, value_type, value in self.decode_fields(object_id) if value_type == REFERENCE)
        for value_type, elements in self.arrays.values():
            yield from elements if value_type == REFERENCE else ()


class ProcessTest(ProbeCase):
    def check_heap_contents(self, path):
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        dump = HeapDump(path)
        counts = collections.Counter(dump.class_names[class_id] for class_id, _ in dump.instances.values())
        self.assertEqual((counts['HeapContents$Link'], counts['HeapContents$Tagged']), (12345, 2))
        statics, = (entry[1] for object_id, entry in dump.classes.items()
                    if dump.class_names[object_id] == 'HeapContents')
        self.assertEqual(dump.arrays[statics['PRIMES']][1], (2, 3, 5, 7, 65537))
        head_fields = {name: value for name, _, value in dump.decode_fields(statics['chain'])}
        self.assertEqual((head_fields['number'], head_fields['tag']), (12344, -2))
        self.assertEqual(set(dump.iterate_references()) - {0, *dump.instances, *dump.arrays, *dump.classes}, set())
        self.assertIn(3, [len(dump.arrays[root][1]) for root in dump.roots if root in dump.arrays])

    def test_requested_dump_does_not_overwrite_a_file(self) -> None:
        self.assertEqual(self.run_java('HeapContents', 'requested.hprof').returncode, 0)
        self.assertIn('java.io.IOException: File exists', self.run_java('HeapContents', 'requested.hprof').stderr)
        self.check_heap_contents(self.directory / 'requested.hprof')

    def test_dump_at_first_out_of_memory(self) -> None:
        (self.directory / 'dumps').mkdir()
        result = self.run_java('-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError', '-XX:HeapDumpPath=dumps', 'HeapContents')
        self.assertRegex(result.stdout, r'^java.lang.OutOfMemoryError: Java heap space\n'
                         r'Dumping heap to dumps/java_pid\d+.hprof ...\nHeap dump file created .*\n'
                         r'(caught Java heap space\n){2}still holding 3\n$')
        self.check_heap_contents(*(self.directory / 'dumps').iterdir())

    def test_dump_that_cannot_be_written(self) -> None:
        result = self.run_java('-Xmx16m', '-XX:+HeapDumpOnOutOfMemoryError', '-XX:HeapDumpPath=no/such', 'HeapContents')
        self.assertIn('Unable to create no/such: No such file or directory\ncaught', result.stdout)

    def test_command_and_exit_on_out_of_memory(self) -> None:
        result = self.run_java('-Xmx16m', '-XX:+ExitOnOutOfMemoryError', '-XX:OnOutOfMemoryError=touch ran-%p',
                               'HeapContents')
        self.assertEqual(result.returncode, 3)
        self.assertRegex(result.stdout, 'Terminating due to java.lang.OutOfMemoryError: Java heap space\n$')
        self.assertRegex(next(self.directory.iterdir()).name, r'ran-\d+')

    def test_thread_dump_then_termination(self) -> None:
        process = self.start_java('ThreadBeans', 'wait')
        read_until(process, 'counts agree')
        process.send_signal(signal.SIGQUIT)
        dump = read_until(process, 'Heap')
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertRegex(dump, r'"east" #\d+ daemon prio=5 .* waiting for monitor entry.*\n'
                         r'   java.lang.Thread.State: BLOCKED \(on object monitor\)\n'
                         r'\tat ThreadBeans.enterMonitor\(ThreadBeans.java:\d+\)\n'
                         r'\t- waiting to lock <0x\w+> \(a ThreadBeans\$Right\)\n'
                         r'\tat ThreadBeans.lockMonitors\(ThreadBeans.java:\d+\)\n'
                         r'\t- locked <0x\w+> \(a ThreadBeans\$Left\)\n')
        self.assertRegex(dump, r'- locked <0x\w+> \(a java.lang.Class for ThreadBeans\)')
        self.assertIn('Found 2 deadlocks.', dump)

    def test_crash_report(self) -> None:
        result = self.run_java('NativeInterface', 'crash')
        self.assertEqual(result.returncode, -signal.SIGABRT)
        self.assertRegex(result.stderr, r'(?s)SIGSEGV.*Collector: \w+, phase: \w.*'
                         r'Java stack \(the thread was in native code\):\n  NativeInterface.crash.*Thread.run.*'
                         r'Native stack:.*libnative_interface.so\+0x\w+ \(anonymous namespace\)::overflow_stack')

    def test_error_file_is_complete_when_on_error_runs(self) -> None:
        result = self.run_java('-XX:ErrorFile=crash-%p.log', '-XX:OnError=cp crash-%p.log copy; echo ran',
                               'NativeInterface', 'crash')
        self.assertEqual((result.returncode, result.stdout), (-signal.SIGABRT, 'ran\n'))
        self.assertRegex(result.stderr, r'(?s)saved in crash-\d+.log.*Native stack:')
        self.assertEqual((self.directory / 'copy').read_text(), result.stderr)

    def test_error_file_that_cannot_be_opened(self) -> None:
        result = self.run_java('-XX:ErrorFile=no/such', 'NativeInterface', 'crash')
        self.assertRegex(result.stderr, '(?s)Cannot open ErrorFile no/such: No such file.*Native stack:')

    def test_inherited_signal_mask_is_cleared(self) -> None:
        def block_signals() -> None:
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())

        self.assertEqual(self.run_java('-Xbatch', 'ProcessProbe', 'null-check', preexec_fn=block_signals).stdout,
                         'null check returned -1\n')
        process = self.start_java('ProcessProbe', 'wait', preexec_fn=block_signals)
        read_until(process, 'ready')
        process.send_signal(signal.SIGQUIT)
        self.assertIn('Full thread dump', read_until(process, 'Heap'))
        process.terminate()
        self.assertIn('shutdown hook ran', read_until(process, 'shutdown hook'))
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)

    def test_management_agent(self) -> None:
        with socket.create_server(('127.0.0.1', 0)) as server:
            port = server.getsockname()[1]
        settings = [f'port={port}', 'host=127.0.0.1', 'authenticate=false', 'ssl=false']
        result = self.run_java(*(f'-Dcom.sun.management.jmxremote.{setting}' for setting in settings),
                               '-Djava.rmi.server.hostname=127.0.0.1', '--add-modules=java.sql', 'ProcessProbe',
                               'query-agent', str(port))
        self.assertEqual(result.stdout, 'agent serves this process: true\n', result.stderr)
        self.assertEqual(self.run_java('ProcessProbe', 'find-agent').stdout, 'false\n')

    def test_management_agent_with_a_missing_configuration_file(self) -> None:
        result = self.run_java('-Dcom.sun.management.config.file=absent', 'ProcessProbe', 'find-agent')
        self.assertEqual((result.returncode, result.stdout), (1, ''))
        self.assertIn('Config file not found: absent', result.stderr)


if __name__ == '__main__':
    unittest.main()
