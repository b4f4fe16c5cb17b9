// The VM's own -XX flags. The collectors', the JIT's and the services' are beside their code.
#pragma once

#include "gc/flags/flag.h"

namespace tessera::vm::flags {

extern gc::Flag<bool> UseCompiler;     // -Xint turns it off
extern gc::Flag<bool> UseInterpreter;  // -Xcomp turns it off
extern gc::Flag<bool> BytecodeVerificationRemote;
extern gc::Flag<bool> BytecodeVerificationLocal;
extern gc::Flag<bool> ShowCodeDetailsInExceptionMessages;
extern gc::Flag<bool> ReduceSignalUsage;
extern gc::Flag<bool> StackTraceInThrowable;
extern gc::Flag<std::int64_t> AutoBoxCacheMax;
extern gc::Flag<std::int64_t> ThreadStackSize;
extern gc::Flag<std::int64_t> MaxJavaStackTraceDepth;
extern gc::Flag<std::size_t> MaxDirectMemorySize;
extern gc::Flag<std::size_t> MetaspaceSize;
extern gc::Flag<std::size_t> MaxMetaspaceSize;
extern gc::Flag<std::size_t> MinMetaspaceExpansion;
extern gc::Flag<std::size_t> MaxMetaspaceExpansion;
extern gc::Flag<std::int64_t> MinMetaspaceFreeRatio;
extern gc::Flag<std::int64_t> MaxMetaspaceFreeRatio;
extern gc::Flag<std::string> TraceBytecodes;

}  // namespace tessera::vm::flags
