// The entry points through which boot and the runtime call the serviceability code: signals, dumps and management.
#pragma once

#include <string_view>

namespace tessera::vm {

class Thread;
struct Settings;

// Once the heap exists and before any Java code runs: the crash report, and the signals that the VM ignores.
void install_signal_handlers();

// For a thread that the host attaches: a fault whose signal is blocked would kill the process.
void unblock_fault_signals();

// If a com.sun.management property is set, the first adds the JMX agent's module to the root modules, and the second
// starts the agent after System.initPhase3.
void add_management_agent_module(Settings& settings);
void start_management_agent(Thread& thread);

// After System.initPhase1: the thread that dispatches signals and prints thread dumps.
void start_services(Thread& thread);

}  // namespace tessera::vm
