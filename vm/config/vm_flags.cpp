#include "vm/config/vm_flags.h"

namespace tessera::vm::flags {

using gc::BoolFlag;
using gc::IntFlag;
using gc::SizeFlag;
using gc::StringFlag;

// These set the threshold that triggers a collection, which Epsilon never runs.
constexpr gc::FlagTraits kMetaspaceTrigger{.excluded_collectors = "Epsilon"};

BoolFlag UseCompiler("UseCompiler", true, "Compile hot methods; -Xint turns it off");
BoolFlag UseInterpreter("UseInterpreter", true, "Interpret methods until they are hot; -Xcomp turns it off");
BoolFlag BytecodeVerificationRemote("BytecodeVerificationRemote", true,
                                    "Verify classes that are not the boot loader's");
BoolFlag BytecodeVerificationLocal("BytecodeVerificationLocal", false, "Verify the boot loader's classes too");
BoolFlag ShowCodeDetailsInExceptionMessages("ShowCodeDetailsInExceptionMessages", true,
                                            "Say in a NullPointerException what was null");
BoolFlag ReduceSignalUsage("ReduceSignalUsage", false, "Leave SIGINT, SIGTERM, SIGHUP and SIGQUIT alone (-Xrs)");
BoolFlag StackTraceInThrowable("StackTraceInThrowable", true, "Record a stack trace in each Throwable");
IntFlag AutoBoxCacheMax("AutoBoxCacheMax", 127, {0, INT32_MAX},
                        "The largest value that Integer.valueOf caches, from 127");
IntFlag ThreadStackSize("ThreadStackSize", 1024, {0, 1 << 20}, "Each thread's stack in KB (-Xss); 0 is the default");
IntFlag MaxJavaStackTraceDepth("MaxJavaStackTraceDepth", 1024, {0, INT32_MAX / 2}, "Frames in a stack trace; 0 is all");
SizeFlag MaxDirectMemorySize("MaxDirectMemorySize", 0, "The limit on direct buffers; the heap's limit unless set");
SizeFlag MetaspaceSize("MetaspaceSize", 21 << 20, "The class metadata that triggers the first unloading collection",
                       kMetaspaceTrigger);
SizeFlag MaxMetaspaceSize("MaxMetaspaceSize", SIZE_MAX, "The limit on class metadata");
SizeFlag MinMetaspaceExpansion("MinMetaspaceExpansion", 327680, "The smallest step by which that trigger rises",
                               kMetaspaceTrigger);
SizeFlag MaxMetaspaceExpansion("MaxMetaspaceExpansion", 5439488, "The step by which it rises for a larger class",
                               kMetaspaceTrigger);
IntFlag MinMetaspaceFreeRatio("MinMetaspaceFreeRatio", 40, {0, 99},
                              "After a collection, the trigger rises to leave this percentage free", kMetaspaceTrigger);
IntFlag MaxMetaspaceFreeRatio("MaxMetaspaceFreeRatio", 70, {0, 100},
                              "After a collection, the trigger falls to leave at most this percentage free",
                              kMetaspaceTrigger);
StringFlag TraceBytecodes("TraceBytecodes", "", "Print each step of Class.method, with its locals and operand stack");

// Common in start scripts, so they must not stop a launch.
namespace {

constexpr gc::FlagTraits make_unsupported_traits(const char* reason) { return {.unsupported = reason}; }

SizeFlag PermSize("PermSize", 0, "Gone since JDK 8",
                  make_unsupported_traits("there is no permanent generation; use MetaspaceSize"));
SizeFlag MaxPermSize("MaxPermSize", 0, "Gone since JDK 8",
                     make_unsupported_traits("there is no permanent generation; use MaxMetaspaceSize"));
SizeFlag CompressedClassSpaceSize("CompressedClassSpaceSize", 1 << 30, {1 << 20, std::size_t{3} << 30},
                                  "HotSpot's class space",
                                  make_unsupported_traits("there is no separate class space; use MaxMetaspaceSize"));
BoolFlag UseCompressedClassPointers("UseCompressedClassPointers", true, "HotSpot's short class pointers",
                                    make_unsupported_traits("a header always holds a 22-bit class id"));
BoolFlag UseBiasedLocking("UseBiasedLocking", false, "HotSpot's biased locks",
                          make_unsupported_traits("locks are never biased"));
BoolFlag UsePerfData("UsePerfData", false, "HotSpot's counters for jstat",
                     make_unsupported_traits("there are no jstat counters"));
BoolFlag PerfDisableSharedMem("PerfDisableSharedMem", true, "Keep those counters out of a file",
                              make_unsupported_traits("there are no jstat counters"));
BoolFlag DisableAttachMechanism("DisableAttachMechanism", true, "Refuse jcmd and its kin",
                                make_unsupported_traits("tools can never attach"));
BoolFlag UseContainerSupport(
    "UseContainerSupport", true, "Obey a container's limits",
    make_unsupported_traits("they always apply; MaxRAM and ActiveProcessorCount override them"));
StringFlag NativeMemoryTracking("NativeMemoryTracking", "off", "HotSpot's account of its own memory",
                                make_unsupported_traits("native memory is not tracked"));
StringFlag SharedArchiveFile("SharedArchiveFile", "", "HotSpot's class-data archive",
                             make_unsupported_traits("there are no class-data archives"));
BoolFlag PreserveFramePointer("PreserveFramePointer", false, "Let perf walk compiled frames",
                              make_unsupported_traits("compiled code has no frame pointer"));

}  // namespace

}  // namespace tessera::vm::flags
