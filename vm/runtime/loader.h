// The VM's side of a class loader: the classes and modules that it knows.
#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include "base/mutex.h"
#include "vm/metadata/class.h"
#include "vm/runtime/metaspace.h"

namespace tessera::vm {

class Loader {
 public:
  enum class Kind { kBoot, kPlatform, kApplication, kUser };

  explicit Loader(Kind kind);
  ~Loader();

  static Loader& boot();
  // The record of a java.lang.ClassLoader, made on first use. Null is the boot loader. Reaches no safepoint.
  static Loader& of(Ref object);

  Kind kind() const { return kind_; }
  bool is_boot() const { return kind_ == Kind::kBoot; }
  // Its classes' VM annotations count.
  bool is_trusted() const { return kind_ == Kind::kBoot || kind_ == Kind::kPlatform; }
  Ref object() const { return metaspace_.anchor(); }
  Metaspace& metaspace() { return metaspace_; }
  std::string readable_name() const;  // "'app'", as error messages spell it

  // The class that this loader has defined or was asked for under `name`, or null. Never an array or hidden class.
  Class* find(std::string_view name) const;
  // Returns the class now known under that name, which is an earlier one if there was one.
  Class* record(Class* type);

 private:
  const Kind kind_;
  Metaspace metaspace_;
  mutable base::Mutex<base::LockRank::kLoader> mutex_;
  std::unordered_map<std::string_view, Class*> classes_;
};

// One that holds a single accessor class made by reflection, and resolves names through its parent.
bool is_reflection_loader(const Loader& loader);

// A metaspace for one hidden class, which may be unloaded before its loader. Its anchor is to be set at once.
Metaspace& make_hidden_class_metaspace();

// Every class that is loaded now, arrays and hidden classes too. The result is valid until the next safepoint.
std::vector<Class*> all_classes();

struct ClassCounts {
  std::int64_t loaded;  // ever; arrays do not count
  std::int64_t unloaded;
};
ClassCounts class_counts();
void note_class_loaded(const Class& type, std::string_view source);

// For the layers that hold pointers to metadata. It is called in the pause, before any metadata is freed.
class UnloadListener {
 public:
  virtual void on_classes_unloading(std::span<Class* const> classes) = 0;
  virtual void on_loader_unloading(const Loader& loader) = 0;

 protected:
  ~UnloadListener() = default;
};

// In a pause, after a complete marking: frees the dead loaders and metaspaces.
void unload_dead_classes(UnloadListener& listener);

}  // namespace tessera::vm
