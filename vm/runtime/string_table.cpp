#include "vm/runtime/string_table.h"

#include "base/mutex.h"
#include "gc/barrier/access.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/strings.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

// Open addressing over weak root slots. The collectors only clear slots; the next rehash removes their entries.
class StringTable {
 public:
  Ref find_or_insert(Thread& thread, Ref string) {
    std::size_t hash = std::hash<std::string_view>{}(get_string_bytes(string));
    std::lock_guard guard(mutex_);
    if (2 * entry_count_ >= entries_.size()) rehash_entries();
    Entry* entry = &entries_[hash & (entries_.size() - 1)];
    for (; entry->slot != nullptr; entry = get_next_entry(entry)) {
      Ref candidate = entry->hash == hash ? gc::load_weak_no_keep_alive(thread, gc::Slot(entry->slot)) : Ref{};
      if (candidate && are_equal_strings(candidate, string)) {
        gc::keep_alive(thread, candidate);
        return candidate;
      }
    }
    *entry = {hash, runtime.weak_roots->add_root(string)};
    ++entry_count_;
    return string;
  }

 private:
  struct Entry {
    std::size_t hash;
    Ref* slot;
  };

  Entry* get_next_entry(Entry* entry) { return entry == &entries_.back() ? entries_.data() : entry + 1; }

  void rehash_entries() {
    std::vector<Entry> live_entries;
    for (Entry entry : entries_) {
      if (entry.slot == nullptr) continue;
      if (gc::Slot(entry.slot).load_raw()) {
        live_entries.push_back(entry);
      } else {
        runtime.weak_roots->remove_root(entry.slot);
      }
    }
    entry_count_ = live_entries.size();
    entries_ = std::vector<Entry>(std::bit_ceil(std::max<std::size_t>(4096, 3 * entry_count_)));
    for (Entry entry : live_entries) {
      Entry* free_entry = &entries_[entry.hash & (entries_.size() - 1)];
      while (free_entry->slot != nullptr) free_entry = get_next_entry(free_entry);
      *free_entry = entry;
    }
  }

  base::Mutex<base::LockRank::kStringTable> mutex_;
  std::vector<Entry> entries_;
  std::size_t entry_count_ = 0;
};

StringTable& table = *new StringTable;

}  // namespace

Ref intern_java_string(Thread& thread, Ref string) { return table.find_or_insert(thread, string); }

Ref intern_java_string(Thread& thread, std::string_view modified_utf8) {
  return intern_java_string(thread, new_string(thread, modified_utf8));
}

}  // namespace tessera::vm
