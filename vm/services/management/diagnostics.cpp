// HotSpotDiagnosticMXBean: the flags, and heap dumps on demand.
#include "vm/services/management/diagnostics.h"

#include <cstdlib>
#include <cstring>

#include "base/mutex.h"
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"
#include "vm/services/dumps/heap_dump.h"

namespace tessera::vm {
namespace {

constinit KnownClass flag_class{"com/sun/management/internal/Flag"};
constinit KnownMethod flag_constructor{flag_class, "<init>",
                                       "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V"};
constinit KnownClass origin_class{"com/sun/management/VMOption$Origin"};
constinit KnownMethod origin_value_of{origin_class, "valueOf",
                                      "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;"};

constexpr std::string_view kManagementSource = "management";
base::Mutex<base::LockRank::kManageableFlags> writable_flags_mutex;

bool is_writable(std::string_view name) { return name == "HeapDumpOnOutOfMemoryError" || name == "HeapDumpPath"; }

const char* get_jmx_origin_name(const gc::FlagBase& flag) {
  std::lock_guard guard(writable_flags_mutex);
  if (!flag.is_set()) return flag.get_origin() == gc::FlagOrigin::kErgonomic ? "ERGONOMIC" : "DEFAULT";
  if (flag.get_source() == kManagementSource) return "MANAGEMENT";
  return flag.is_from_environment() ? "ENVIRON_VAR" : "VM_CREATION";
}

// Java prints the value, and uses its type to choose a setter. Only booleans and strings can be set.
Ref new_flag_value(Thread& thread, const gc::FlagBase& flag) {
  std::string text = read_writable_flag(flag);
  return flag.is_bool() ? box_value(thread, Type::kBoolean, text == "true") : new_string(thread, text);
}

Ref new_flag(Thread& thread, const gc::FlagBase& flag) {
  Local name(thread, new_string(thread, flag.get_name()));
  Local value(thread, new_flag_value(thread, flag));
  Local origin(thread, new_string(thread, get_jmx_origin_name(flag)));
  origin.set_value(origin_value_of(thread, origin).get_ref());
  bool writable = is_writable(flag.get_name());
  return flag_constructor.construct_object(thread, name, value, writable, writable, origin);
}

// If `names` is null, stores all the flags. Returns the number stored in `results`.
std::int32_t get_flags(Thread& thread, Handle names, Handle results, std::int32_t count) {
  std::vector<gc::FlagBase*> declared_flags = gc::list_flags();
  std::int32_t found_count = 0;
  for (std::int32_t index = 0; index < count; ++index) {
    const gc::FlagBase* flag =
        names ? gc::find_flag(to_modified_utf8(load_element(thread, *names, index))) : declared_flags[index];
    if (flag != nullptr) store_element(thread, results, found_count++, new_flag(thread, *flag));
  }
  return found_count;
}

std::int32_t get_flag_count() { return static_cast<std::int32_t>(gc::list_flags().size()); }

void set_flag(Ref name, const std::string& text) {
  std::lock_guard guard(writable_flags_mutex);
  gc::FlagBase& flag = *gc::find_flag(to_modified_utf8(name));
  flag.set_from_option(text, flag.get_name(), kManagementSource);
}

void set_boolean_flag(Ref name, bool value) { set_flag(name, value ? "true" : "false"); }
void set_string_flag(Ref name, Ref value) { set_flag(name, to_modified_utf8(value)); }

void write_heap_dump(Thread& thread, Ref, Ref path, bool live_only) {
  std::string file = to_modified_utf8(path);
  if (live_only) runtime.heap->collect_garbage(thread, gc::Cause::kHeapDump);
  if (int error = dump_heap(thread, file).error; error != 0) {
    throw_java_exception(thread, "java/io/IOException", std::strerror(error));
  }
}

const NativeTable kFlagNatives{"com/sun/management/internal/Flag",
                               {
                                   make_native<do_nothing>("initialize"),
                                   make_native<get_flags>("getFlags"),
                                   make_native<get_flag_count>("getInternalFlagCount"),
                                   make_native<set_boolean_flag>("setBooleanValue"),
                                   make_native<set_string_flag>("setStringValue"),
                               }};
const NativeTable kDiagnosticNatives{"com/sun/management/internal/HotSpotDiagnostic",
                                     {make_native<write_heap_dump>("dumpHeap0")}};

}  // namespace

std::string read_writable_flag(const gc::FlagBase& flag) {
  std::lock_guard guard(writable_flags_mutex);
  return flag.format_value();
}

}  // namespace tessera::vm
