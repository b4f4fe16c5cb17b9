// An object's id is its address, and a class's is its mirror's.
#include "vm/services/dumps/heap_dump.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <unordered_map>

#include "base/clock.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/jni/jni_bridge.h"
#include "vm/linking/mirrors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/stack_walk.h"
#include "vm/services/dumps/hprof_writer.h"

namespace tessera::vm {
namespace {

using Item = HprofWriter::Item;
using Record = HprofWriter::Record;

constexpr unsigned kIdBytes = HprofWriter::kIdBytes;
constexpr std::uint32_t kNoTrace = 1;  // the serial of an empty stack trace; thread n's is n + 1

std::uint64_t get_object_id(Ref object) { return reinterpret_cast<std::uintptr_t>(object.get_address()); }
std::uint64_t get_object_id(const Class* type) { return type != nullptr ? get_object_id(type->get_mirror()) : 0; }

unsigned get_type_code(Type type) { return std::string_view("..L.ZCFDBSIJ").find(static_cast<char>(type)); }
unsigned get_value_bytes(Type type) { return type == Type::kRef ? kIdBytes : 1U << get_size_shift(type); }

class RootCollector final : public gc::RootSink {
 public:
  std::vector<Ref> objects;

 private:
  void process_batch(Ref* const* slots, unsigned slot_count) override {
    for (unsigned index = 0; index < slot_count; ++index) objects.push_back(*slots[index]);
  }
};

class HeapDumper {
 public:
  HeapDumper(const gc::VmOperationScope& operation_scope, HprofWriter& writer)
      : operation_scope_(operation_scope), writer_(writer), classes_(list_loaded_classes()) {
    std::erase_if(classes_, [](const Class* type) { return type->is_primitive() || !type->get_mirror(); });
    for_each_thread([&](Thread& thread) {
      if (thread.object) threads_.push_back(&thread);
    });
  }

  void write_dump() {
    for (const Class* type : classes_) write_class_names(*type);
    write_trace(kNoTrace, 0, {});
    for (std::uint32_t serial = 1; serial <= threads_.size(); ++serial) write_stack(serial);
    for (const Class* type : classes_) write_class(*type);
    operation_scope_.for_each_object([&](Ref object) { write_object(object); });
    write_roots();
    writer_.begin_record(Record::kHeapEnd, 0);
  }

 private:
  // The first use writes the text's record, so it must come between records.
  std::uint64_t intern_text(std::string_view text) {
    auto [entry, is_new] = text_ids_.try_emplace(text, text_ids_.size() + 1);
    if (is_new) {
      writer_.begin_record(Record::kText, kIdBytes + text.size());
      writer_.write_id(entry->second);
      writer_.write_bytes(text);
    }
    return entry->second;
  }

  void write_class_names(const Class& type) {
    for (const Field& field : type.fields) intern_text(field.name);
    std::uint64_t name = intern_text(type.name);
    writer_.begin_record(Record::kLoadClass, 8 + 2 * kIdBytes);
    writer_.write_u4(static_cast<std::uint32_t>(type.id));
    writer_.write_id(get_object_id(&type));
    writer_.write_u4(kNoTrace);
    writer_.write_id(name);
  }

  std::uint64_t write_frame(const JavaFrame& frame) {
    constexpr int kNativeLine = -3;
    const Method& method = *frame.method;
    std::string_view file = method.holder->get_source_file();
    std::uint64_t texts[] = {intern_text(method.name), intern_text(method.descriptor),
                             intern_text(file.empty() ? "Unknown Source" : file)};
    writer_.begin_record(Record::kFrame, 4 * kIdBytes + 8);
    writer_.write_id(++frame_count_);
    for (std::uint64_t text : texts) writer_.write_id(text);
    writer_.write_u4(static_cast<std::uint32_t>(method.holder->id));
    writer_.write_u4(method.flags.is_native() ? kNativeLine : method.find_line_number(frame.bci));
    return frame_count_;
  }

  void write_trace(std::uint32_t serial, std::uint32_t thread_serial, std::span<const std::uint64_t> frames) {
    writer_.begin_record(Record::kTrace, 12 + frames.size() * kIdBytes);
    writer_.write_u4(serial);
    writer_.write_u4(thread_serial);
    writer_.write_u4(frames.size());
    for (std::uint64_t frame : frames) writer_.write_id(frame);
  }

  void write_stack(std::uint32_t serial) {
    std::vector<std::uint64_t> frames;
    walk_stack(*threads_[serial - 1], [&](const JavaFrame& frame) {
      frames.push_back(write_frame(frame));
      return true;
    });
    write_trace(serial + kNoTrace, serial, frames);
  }

  void write_value(Ref object, std::size_t offset, Type type) {
    if (type == Type::kRef) {
      // A referent that marking has found dead is not in the dump.
      bool is_weak = is_referent(object, offset);
      gc::Slot slot = object.get_slot(offset);
      return writer_.write_id(get_object_id(is_weak ? gc::load_weak_no_keep_alive(Thread::get_current(), slot)
                                                    : gc::load_ref(Thread::get_current(), slot)));
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, object.get_address() + offset, get_value_bytes(type));
    writer_.write_number(bits, get_value_bytes(type));
  }

  void write_class(const Class& type) {
    writer_.begin_item(Item::kClass);
    writer_.write_id(get_object_id(&type));
    writer_.write_u4(kNoTrace);
    writer_.write_id(get_object_id(type.super));
    for (Ref reference : {type.loader->get_object(), mirror_signers.get_value(type.get_mirror()),
                          mirror_protection_domain.get_value(type.get_mirror()), Ref{}, Ref{}}) {
      writer_.write_id(get_object_id(reference));
    }
    writer_.write_u4(type.is_array() ? 0 : type.instance_bytes);
    writer_.write_u2(0);  // no constant pool
    for (bool is_static : {true, false}) {
      writer_.write_u2(
          std::ranges::count(type.fields, is_static, [](const Field& field) { return field.flags.is_static(); }));
      for (const Field& field : type.fields) {
        if (field.flags.is_static() != is_static) continue;
        writer_.write_id(intern_text(field.name));
        writer_.write_u1(get_type_code(field.type));
        if (is_static) write_value(type.get_mirror(), field.offset, field.type);
      }
    }
  }

  template <class Visit>
  static void for_each_instance_field(const Class* type, Visit visit) {
    for (; type != nullptr; type = type->super) {
      for (const Field& field : type->fields) {
        if (!field.flags.is_static()) visit(field);
      }
    }
  }

  void begin_object(Item tag, Ref object) {
    writer_.begin_item(tag);
    writer_.write_id(get_object_id(object));
    writer_.write_u4(kNoTrace);
  }

  void write_object(Ref object) {
    const Class* type = get_class_of(object);
    if (type->is_array()) return write_array(object, type->component->type);
    if (type == class_class.get_if_loaded()) {
      // Only a primitive type's mirror counts as an instance.
      if (const Class* mirrored = get_mirrored_class(object); mirrored != nullptr && !mirrored->is_primitive()) return;
    }
    begin_object(Item::kInstance, object);
    writer_.write_id(get_object_id(type));
    std::uint32_t bytes = 0;
    for_each_instance_field(type, [&](const Field& field) { bytes += get_value_bytes(field.type); });
    writer_.write_u4(bytes);
    for_each_instance_field(type, [&](const Field& field) { write_value(object, field.offset, field.type); });
  }

  // An array that exceeds kMaxItemBytes is truncated.
  void write_array(Ref array, Type component) {
    auto length = std::min<std::size_t>(array.get_length(), HprofWriter::kMaxItemBytes / get_value_bytes(component));
    begin_object(component == Type::kRef ? Item::kObjectArray : Item::kPrimitiveArray, array);
    writer_.write_u4(length);
    component == Type::kRef ? writer_.write_id(get_object_id(get_class_of(array)))
                            : writer_.write_u1(get_type_code(component));
    if (get_value_bytes(component) == 1) return writer_.write_bytes({array.get_elements<char>(), length});
    for (std::size_t index = 0; index < length; ++index) {
      write_value(array, gc::kArrayBase + (index << get_size_shift(component)), component);
    }
  }

  void write_roots() {
    for (std::uint32_t serial = 1; serial <= threads_.size(); ++serial) write_thread_roots(serial);
    for (const Class* type : classes_) {
      if (!type->metaspace->is_permanent()) continue;
      writer_.begin_item(Item::kClassRoot);
      writer_.write_id(get_object_id(type));
    }
    operation_scope_.for_each_strong_root([&](Ref object) {
      if (class_class.has_instance(object) && get_mirrored_class(object)->metaspace->is_permanent()) return;
      writer_.begin_item(Item::kGlobalRoot);
      writer_.write_id(get_object_id(object));
      writer_.write_id(0);
    });
  }

  void write_thread_roots(std::uint32_t serial) {
    constexpr int kUnknownFrame = -1;
    Thread& thread = *threads_[serial - 1];
    writer_.begin_item(Item::kThreadRoot);
    writer_.write_id(get_object_id(thread.object));
    writer_.write_u4(serial);
    writer_.write_u4(serial + kNoTrace);

    RootCollector roots;
    scan_stack_roots(thread, roots);
    scan_jni_roots(thread, roots);
    roots.flush_batch();
    for (Ref object : roots.objects) {
      writer_.begin_item(Item::kFrameRoot);
      writer_.write_id(get_object_id(object));
      writer_.write_u4(serial);
      writer_.write_u4(kUnknownFrame);
    }
  }

  const gc::VmOperationScope& operation_scope_;
  HprofWriter& writer_;
  std::vector<Class*> classes_;
  std::vector<Thread*> threads_;
  std::unordered_map<std::string_view, std::uint64_t> text_ids_;
  std::uint64_t frame_count_ = 0;
};

HeapDumpResult write_and_close(Thread& thread, int descriptor) {
  std::FILE* file = fdopen(descriptor, "w");
  if (file == nullptr) {
    const int error = errno;
    close(descriptor);
    return {0, error};
  }
  HeapDumpResult result{};
  std::vector<char> buffer;
  try {
    buffer.resize(1 << 20);
    std::setvbuf(file, buffer.data(), _IOFBF, buffer.size());
    HprofWriter writer(file, base::get_epoch_millis());
    gc::VmOperationScope operation_scope(*runtime.heap, thread, "HeapDumper");
    HeapDumper(operation_scope, writer).write_dump();
    result = {writer.get_written_bytes(), writer.get_error()};
  } catch (const std::bad_alloc&) {
    result.error = ENOMEM;
  }
  if (std::fclose(file) != 0 && result.error == 0) result.error = errno;
  return result;
}

}  // namespace

HeapDumpResult dump_heap(Thread& thread, const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (descriptor < 0) return {0, errno};
  const HeapDumpResult result = write_and_close(thread, descriptor);
  // No tool reads a partial dump, and deleting it frees the disk space.
  if (result.error != 0) unlink(path.c_str());
  return result;
}

}  // namespace tessera::vm
