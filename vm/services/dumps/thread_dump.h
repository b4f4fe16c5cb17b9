// The thread dump that SIGQUIT prints, in HotSpot's form.
#pragma once

#include <string>

namespace tessera::vm {

class Thread;

// Allocates nothing in the heap, which may be full.
std::string format_thread_dump(Thread& thread);

}  // namespace tessera::vm
