// jdk.internal.misc.Unsafe. An address is given as a base object and an offset in bytes. Null's address is 0, so the
// same sum also yields an absolute address.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/clock.h"
#include "vm/binding/native.h"
#include "vm/concurrency/blocking.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/linking/reflected_members.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/mapped_access.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/volatile_load.h"

namespace tessera::vm {
namespace {

using std::int32_t;
using std::int64_t;

template <class T>
T* compute_address(Ref object, int64_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(object.get_address()) + offset);
}

template <class Access>
void access_memory(Thread& thread, bool is_in_heap, Access access) {
  if (!try_memory_access(is_in_heap, access)) {
    throw_java_exception(thread, "InternalError", "a fault occurred in an unsafe memory access operation");
  }
}

// Calls `access` with the address of a T.
template <class T, class Access>
void access_value(Thread& thread, Ref object, int64_t offset, Access access) {
  access_memory(thread, static_cast<bool>(object), [=] { access(compute_address<T>(object, offset)); });
}

// Plain accesses may be unaligned.
template <class T>
T get_plain(Thread& thread, Ref, Ref object, int64_t offset) {
  T value{};
  access_value<T>(thread, object, offset, [&](T* address) { std::memcpy(&value, address, sizeof value); });
  return value;
}

template <class T>
void put_plain(Thread& thread, Ref, Ref object, int64_t offset, T value) {
  access_value<T>(thread, object, offset, [&](T* address) { std::memcpy(address, &value, sizeof value); });
}

template <class T>
T get_volatile(Thread& thread, Ref, Ref object, int64_t offset) {
  T value{};
  access_value<T>(thread, object, offset, [&](T* address) { __atomic_load(address, &value, __ATOMIC_SEQ_CST); });
  return value;
}

template <class T>
void put_volatile(Thread& thread, Ref, Ref object, int64_t offset, T value) {
  access_value<T>(thread, object, offset, [&](T* address) { __atomic_store(address, &value, __ATOMIC_SEQ_CST); });
}

// Any byte but 0 is true.
template <auto kGetByte>
bool get_boolean(Thread& thread, Ref self, Ref object, int64_t offset) {
  return kGetByte(thread, self, object, offset) != 0;
}

template <class T>
T compare_and_exchange(Thread& thread, Ref, Ref object, int64_t offset, T expected, T value) {
  access_value<T>(thread, object, offset, [&](T* address) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  });
  return expected;
}

template <class T>
bool compare_and_set(Thread& thread, Ref self, Ref object, int64_t offset, T expected, T value) {
  return compare_and_exchange(thread, self, object, offset, expected, value) == expected;
}

Ref get_reference(Ref, Ref object, int64_t offset) {
  if (is_referent(object, offset)) [[unlikely]] {
    return gc::load_weak(Thread::get_current(), object.get_slot(offset));
  }
  return gc::load_ref(Thread::get_current(), object.get_slot(offset));
}

Ref get_reference_volatile(Ref self, Ref object, int64_t offset) {
  return load_volatile_ref(object.get_slot(offset), [&] { return get_reference(self, object, offset); });
}

void put_reference(Ref, Ref object, int64_t offset, Ref value) {
  gc::store_ref(Thread::get_current(), object.get_slot(offset), value);
}

void put_reference_volatile(Ref self, Ref object, int64_t offset, Ref value) {
  put_reference(self, object, offset, value);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

Ref compare_and_exchange_reference(Ref, Ref object, int64_t offset, Ref expected, Ref value) {
  return gc::compare_exchange_ref(Thread::get_current(), object.get_slot(offset), expected, value);
}

bool compare_and_set_reference(Ref self, Ref object, int64_t offset, Ref expected, Ref value) {
  return compare_and_exchange_reference(self, object, offset, expected, value) == expected;
}

Ref get_uncompressed_object(Ref, int64_t address) { return Ref::at(*reinterpret_cast<void**>(address)); }

template <std::memory_order kOrder>
void issue_fence() {
  std::atomic_thread_fence(kOrder);
}

int64_t allocate_memory(Ref, int64_t bytes) { return reinterpret_cast<int64_t>(std::malloc(bytes)); }
int64_t reallocate_memory(Ref, int64_t address, int64_t bytes) {
  return reinterpret_cast<int64_t>(std::realloc(reinterpret_cast<void*>(address), bytes));
}
void free_memory(Ref, int64_t address) { std::free(reinterpret_cast<void*>(address)); }

// Calls `process_chunk(start, count)` for each chunk of a range of `bytes`. Objects may move at the safepoints between
// chunks.
template <class ChunkProcessor>
void for_each_chunk(Thread& thread, int64_t bytes, bool is_in_heap, bool is_backward, ChunkProcessor process_chunk) {
  constexpr int64_t kChunkBytes = 256 << 10;
  for (int64_t processed_bytes = 0; processed_bytes < bytes; processed_bytes += kChunkBytes) {
    if (processed_bytes > 0 && thread.is_poll_requested()) thread.block_at_safepoint();
    int64_t chunk_bytes = std::min(kChunkBytes, bytes - processed_bytes);
    access_memory(thread, is_in_heap, [&] {
      process_chunk(is_backward ? bytes - processed_bytes - chunk_bytes : processed_bytes, chunk_bytes);
    });
  }
}

void set_memory(Thread& thread, Ref, Handle object, int64_t offset, int64_t bytes, std::int8_t value) {
  for_each_chunk(thread, bytes, static_cast<bool>(object), false, [&](int64_t start, int64_t chunk_bytes) {
    std::memset(compute_address<char>(*object, offset + start), value, chunk_bytes);
  });
}

template <class T>
void swap_element_bytes(char* elements, int64_t bytes) {
  for (char* element = elements; element < elements + bytes; element += sizeof(T)) {
    T value;
    std::memcpy(&value, element, sizeof value);
    value = __builtin_bswap64(value) >> (64 - 8 * sizeof value);
    std::memcpy(element, &value, sizeof value);
  }
}

void copy_swap_memory(Thread& thread, Ref, Handle from, int64_t from_offset, Handle to, int64_t to_offset,
                      int64_t bytes, int64_t element_bytes) {
  for_each_chunk(thread, bytes, from && to, *from == *to && to_offset > from_offset,
                 [&](int64_t start, int64_t chunk_bytes) {
                   char* target = compute_address<char>(*to, to_offset + start);
                   std::memmove(target, compute_address<char>(*from, from_offset + start), chunk_bytes);
                   if (element_bytes == 2) swap_element_bytes<std::uint16_t>(target, chunk_bytes);
                   if (element_bytes == 4) swap_element_bytes<std::uint32_t>(target, chunk_bytes);
                   if (element_bytes == 8) swap_element_bytes<std::uint64_t>(target, chunk_bytes);
                 });
}

void copy_memory(Thread& thread, Ref self, Handle from, int64_t from_offset, Handle to, int64_t to_offset,
                 int64_t bytes) {
  copy_swap_memory(thread, self, from, from_offset, to, to_offset, bytes, 1);
}

template <bool kStatic>
const Field& get_checked_field(Thread& thread, Ref object) {
  const Field& field = *get_reflected_field(object);
  if (field.flags.is_static() != kStatic) throw_java_exception(thread, "IllegalArgumentException");
  return field;
}

template <bool kStatic>
int64_t get_unsafe_field_offset(Thread& thread, Ref, Ref field) {
  return get_checked_field<kStatic>(thread, field).offset;
}

Class* get_static_field_base(Thread& thread, Ref, Ref field) { return get_checked_field<true>(thread, field).holder; }

int64_t get_named_field_offset(Thread& thread, Ref, Class* holder, Ref name) {
  std::string field_name = to_modified_utf8(name);
  const Field* field = holder->find_field(field_name);
  if (field == nullptr) throw_java_exception(thread, "InternalError", field_name);
  return field->offset;
}

const Class& get_checked_component(Thread& thread, const Class* array_class) {
  if (!array_class->is_array()) throw_java_exception(thread, "java/io/InvalidClassException");
  return *array_class->component;
}

int32_t get_array_base_offset(Thread& thread, Ref, Class* array_class) {
  get_checked_component(thread, array_class);
  return gc::kArrayBase;
}

int32_t get_array_index_scale(Thread& thread, Ref, Class* array_class) {
  return 1 << get_size_shift(get_checked_component(thread, array_class).type);
}

bool should_be_initialized(Ref, Class* type) { return !type->is_initialized(); }
void ensure_class_initialized(Thread& thread, Ref, Class* type) { initialize_class(thread, type); }

Ref allocate_instance(Thread& thread, Ref, Class* type) {
  if (type == nullptr) throw_java_exception(thread, "NullPointerException");
  return new_initialized_instance(thread, type);
}

void throw_exception(Thread& thread, Ref, Ref throwable) {
  require_non_null(thread, throwable);
  throw_object(thread, throwable);
}

void park_thread(Thread& thread, Ref, bool is_absolute, int64_t time) {
  if (is_absolute)
    return park_current_thread(
        thread, Deadline::from_timeout_ms(std::max(time, base::get_epoch_millis()) - base::get_epoch_millis()));
  park_current_thread(thread,
                      time == 0 ? Deadline::make_infinite() : Deadline::from_timeout_ns(std::max<int64_t>(time, 0)));
}

void unpark_thread(Ref, Ref thread_object) {
  if (thread_object) unpark_java_thread(thread_object);
}

int32_t get_load_average(Ref, Ref samples, int32_t sample_count) {
  return getloadavg(samples.get_elements<double>(), sample_count);
}

const NativeTable kUnsafeNatives{"jdk/internal/misc/Unsafe",
                                 {
                                     make_native<do_nothing>("registerNatives"),
                                     make_native<get_boolean<get_plain<std::int8_t>>>("getBoolean"),
                                     make_native<get_plain<std::int8_t>>("getByte"),
                                     make_native<get_plain<std::uint16_t>>("getChar"),
                                     make_native<get_plain<std::int16_t>>("getShort"),
                                     make_native<get_plain<int32_t>>("getInt"),
                                     make_native<get_plain<int64_t>>("getLong"),
                                     make_native<get_plain<float>>("getFloat"),
                                     make_native<get_plain<double>>("getDouble"),
                                     make_native<get_reference>("getReference"),
                                     make_native<put_plain<bool>>("putBoolean"),
                                     make_native<put_plain<std::int8_t>>("putByte"),
                                     make_native<put_plain<std::uint16_t>>("putChar"),
                                     make_native<put_plain<std::int16_t>>("putShort"),
                                     make_native<put_plain<int32_t>>("putInt"),
                                     make_native<put_plain<int64_t>>("putLong"),
                                     make_native<put_plain<float>>("putFloat"),
                                     make_native<put_plain<double>>("putDouble"),
                                     make_native<put_reference>("putReference"),
                                     make_native<get_boolean<get_volatile<std::int8_t>>>("getBooleanVolatile"),
                                     make_native<get_volatile<std::int8_t>>("getByteVolatile"),
                                     make_native<get_volatile<std::uint16_t>>("getCharVolatile"),
                                     make_native<get_volatile<std::int16_t>>("getShortVolatile"),
                                     make_native<get_volatile<int32_t>>("getIntVolatile"),
                                     make_native<get_volatile<int64_t>>("getLongVolatile"),
                                     make_native<get_volatile<float>>("getFloatVolatile"),
                                     make_native<get_volatile<double>>("getDoubleVolatile"),
                                     make_native<get_reference_volatile>("getReferenceVolatile"),
                                     make_native<put_volatile<bool>>("putBooleanVolatile"),
                                     make_native<put_volatile<std::int8_t>>("putByteVolatile"),
                                     make_native<put_volatile<std::uint16_t>>("putCharVolatile"),
                                     make_native<put_volatile<std::int16_t>>("putShortVolatile"),
                                     make_native<put_volatile<int32_t>>("putIntVolatile"),
                                     make_native<put_volatile<int64_t>>("putLongVolatile"),
                                     make_native<put_volatile<float>>("putFloatVolatile"),
                                     make_native<put_volatile<double>>("putDoubleVolatile"),
                                     make_native<put_reference_volatile>("putReferenceVolatile"),
                                     make_native<compare_and_exchange<int32_t>>("compareAndExchangeInt"),
                                     make_native<compare_and_exchange<int64_t>>("compareAndExchangeLong"),
                                     make_native<compare_and_exchange_reference>("compareAndExchangeReference"),
                                     make_native<compare_and_set<int32_t>>("compareAndSetInt"),
                                     make_native<compare_and_set<int64_t>>("compareAndSetLong"),
                                     make_native<compare_and_set_reference>("compareAndSetReference"),
                                     make_native<get_uncompressed_object>("getUncompressedObject"),
                                     make_native<issue_fence<std::memory_order_acquire>>("loadFence"),
                                     make_native<issue_fence<std::memory_order_release>>("storeFence"),
                                     make_native<issue_fence<std::memory_order_seq_cst>>("fullFence"),
                                     make_native<allocate_memory>("allocateMemory0"),
                                     make_native<reallocate_memory>("reallocateMemory0"),
                                     make_native<free_memory>("freeMemory0"),
                                     make_native<set_memory>("setMemory0"),
                                     make_native<copy_memory>("copyMemory0"),
                                     make_native<copy_swap_memory>("copySwapMemory0"),
                                     make_native<get_unsafe_field_offset<false>>("objectFieldOffset0"),
                                     make_native<get_named_field_offset>("objectFieldOffset1"),
                                     make_native<get_unsafe_field_offset<true>>("staticFieldOffset0"),
                                     make_native<get_static_field_base>("staticFieldBase0"),
                                     make_native<get_array_base_offset>("arrayBaseOffset0"),
                                     make_native<get_array_index_scale>("arrayIndexScale0"),
                                     make_native<should_be_initialized>("shouldBeInitialized0"),
                                     make_native<ensure_class_initialized>("ensureClassInitialized0"),
                                     make_native<allocate_instance>("allocateInstance"),
                                     make_native<throw_exception>("throwException"),
                                     make_native<park_thread>("park"),
                                     make_native<unpark_thread>("unpark"),
                                     make_native<get_load_average>("getLoadAverage0"),
                                 }};

}  // namespace
}  // namespace tessera::vm
