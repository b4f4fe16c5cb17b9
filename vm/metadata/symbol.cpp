#include "vm/metadata/symbol.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

#include "base/assert.h"

namespace tessera::vm {
namespace {

constexpr std::size_t kAlignment = 4;
constexpr std::size_t kInitialBucketCount = 1 << 15;  // exceeds the symbol count after VM startup
constexpr std::size_t kMaxAllocationSize = 68 << 10;

std::uint32_t empty_record[3];

// All of this is guarded by table_mutex.
constinit base::Mutex<base::LockRank::kSymbolTable> table_mutex;
std::vector<std::uint32_t>& buckets = *new std::vector<std::uint32_t>;
std::uint32_t free_lists[kMaxAllocationSize / kAlignment + 1];  // by allocation size
std::size_t symbol_count;
std::size_t used_bytes;
std::uint32_t chunk_count = 1;
std::uint32_t next_id;  // the unallocated part of the newest chunk
std::uint32_t end_id;

std::uint32_t& get_bucket(std::uint32_t hash) { return buckets[hash & (buckets.size() - 1)]; }

}  // namespace

constinit void* Symbol::chunks_[kMaxChunkCount] = {empty_record};

SymbolTable::SymbolTable() : guard_(table_mutex) {
  static_assert(sizeof(empty_record) == sizeof(Symbol::Record) && alignof(Symbol::Record) == kAlignment);
  if (symbol_count >= buckets.size()) grow_buckets();
}

// Large sizes are rounded by up to a sixteenth, so that a freed record is likely to fit a later text.
std::size_t SymbolTable::get_allocation_size(std::size_t length) {
  std::size_t bytes = sizeof(Symbol::Record) + length;
  std::size_t granule = std::max(kAlignment, std::bit_floor(bytes) / 16);
  return (bytes + granule - 1) & ~(granule - 1);
}

Symbol SymbolTable::allocate_record(std::size_t bytes) {
  std::uint32_t unit_count = bytes / kAlignment;
  if (std::uint32_t& first_free = free_lists[unit_count]; first_free != 0) {
    return Symbol(std::exchange(first_free, Symbol(first_free).get_record().next_id));
  }
  if (unit_count > end_id - next_id) {
    void* chunk = chunk_count < Symbol::kMaxChunkCount ? std::malloc(kAlignment << Symbol::kOffsetBitCount) : nullptr;
    if (chunk == nullptr) throw std::bad_alloc();
    Symbol::chunks_[chunk_count] = chunk;
    next_id = chunk_count << Symbol::kOffsetBitCount;
    end_id = ++chunk_count << Symbol::kOffsetBitCount;
  }
  return Symbol(std::exchange(next_id, next_id + unit_count));
}

void SymbolTable::grow_buckets() {
  std::size_t bucket_count = std::max(kInitialBucketCount, std::bit_ceil(2 * symbol_count));
  for (std::uint32_t id : std::exchange(buckets, std::vector<std::uint32_t>(bucket_count))) {
    while (id != 0) {
      Symbol::Record& record = Symbol(id).get_record();
      id = std::exchange(record.next_id, std::exchange(get_bucket(record.hash), id));
    }
  }
}

void SymbolTable::intern_texts(std::span<const std::string_view> texts, std::span<Symbol> symbols) {
  TESSERA_ASSERT(texts.size() == symbols.size());
  constexpr std::size_t kBatchSize = 32;
  for (std::size_t first_index = 0; first_index < texts.size(); first_index += kBatchSize) {
    std::size_t batch_size = std::min(kBatchSize, texts.size() - first_index);
    std::uint32_t hashes[kBatchSize];
    for (std::size_t index = 0; index < batch_size; ++index) {
      hashes[index] = hash_text(texts[first_index + index]);
      __builtin_prefetch(&get_bucket(hashes[index]));
    }
    for (std::size_t index = 0; index < batch_size; ++index)
      __builtin_prefetch(&Symbol(get_bucket(hashes[index])).get_record());
    for (std::size_t index = 0; index < batch_size; ++index)
      symbols[first_index + index] = intern_text(texts[first_index + index], hashes[index]);
  }
}

Symbol SymbolTable::intern_text(std::string_view text, std::uint32_t hash) {
  TESSERA_ASSERT(text.size() <= UINT16_MAX);
  if (text.empty()) return {};
  std::uint32_t& bucket = get_bucket(hash);
  for (Symbol candidate(bucket); !candidate.empty(); candidate = Symbol(candidate.get_record().next_id)) {
    Symbol::Record& record = candidate.get_record();
    if (record.hash != hash || candidate != text) continue;
    if (record.reference_count != UINT16_MAX) ++record.reference_count;
    return candidate;
  }
  std::size_t bytes = get_allocation_size(text.size());
  Symbol symbol = allocate_record(bytes);
  Symbol::Record& record = symbol.get_record();
  record = {std::exchange(bucket, symbol.get_id()), hash, 1, static_cast<std::uint16_t>(text.size())};
  std::ranges::copy(text, reinterpret_cast<char*>(&record + 1));
  ++symbol_count;
  used_bytes += bytes;
  return symbol;
}

void SymbolTable::release_symbol(Symbol symbol) {
  if (symbol.empty()) return;
  Symbol::Record& record = symbol.get_record();
  TESSERA_ASSERT(record.reference_count > 0);
  if (record.reference_count == UINT16_MAX) return;
  if (--record.reference_count > 0) return;
  std::uint32_t* link = &get_bucket(record.hash);
  while (*link != symbol.get_id()) link = &Symbol(*link).get_record().next_id;
  *link = record.next_id;
  std::size_t bytes = get_allocation_size(record.length);
  record.next_id = std::exchange(free_lists[bytes / kAlignment], symbol.get_id());
  --symbol_count;
  used_bytes -= bytes;
}

std::size_t SymbolTable::get_used_bytes() const { return used_bytes; }

}  // namespace tessera::vm
