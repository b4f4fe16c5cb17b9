// The report and the command that follow a fatal fault or an abort.
#pragma once

#include <csignal>

namespace tessera::vm {

// Expands ErrorFile and OnError in advance, because malloc may not work in a crash.
void prepare_crash_report();

// From the handler of a fatal signal.
[[noreturn]] void report_crash(const siginfo_t& info);

}  // namespace tessera::vm
