#include "vm/runtime/loader.h"

#include <format>
#include <list>

#include "base/mutex.h"
#include "gc/log/log.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Loader*> loader_record{class_loader_class, "vmLoader"};
constinit KnownField<Ref> loader_name{class_loader_class, "nameAndId"};

gc::LogTags load_log("class,load");
gc::LogTags unload_log("class,unload");

struct Registry {
  base::Mutex<base::LockRank::kLoaderList> mutex;
  std::list<Loader> loaders;
  std::list<Metaspace> hidden_class_metaspaces;
  std::atomic<std::int64_t> loaded_count;
  std::atomic<std::int64_t> unloaded_count;

  template <class Visit>
  void for_each_metaspace(Visit visit) {
    for (Loader& loader : loaders) visit(loader.get_metaspace());
    for (Metaspace& metaspace : hidden_class_metaspaces) visit(metaspace);
  }
};

Registry& registry = *new Registry;

Loader::Kind get_loader_kind(const Class& type) {
  if (type.name == "jdk/internal/loader/ClassLoaders$AppClassLoader") return Loader::Kind::kApplication;
  return type.name == "jdk/internal/loader/ClassLoaders$PlatformClassLoader" ? Loader::Kind::kPlatform
                                                                             : Loader::Kind::kUser;
}

}  // namespace

Loader::Loader(Kind loader_kind)
    : kind_(loader_kind),
      metaspace_(loader_kind == Kind::kUser ? Metaspace::Lifetime::kUnloadable : Metaspace::Lifetime::kPermanent) {}

Loader::~Loader() { remove_loader_modules(*this); }

Loader& Loader::get_boot_loader() {
  static Loader& loader = registry.loaders.emplace_back(Kind::kBoot);
  return loader;
}

Loader& Loader::get_or_create_loader(Ref loader_object) {
  const gc::NoSafepointScope no_safepoint;
  if (!loader_object) return get_boot_loader();
  if (Loader* loader = loader_record.get_value(loader_object)) return *loader;
  std::lock_guard guard(registry.mutex);
  if (loader_record.get_value(loader_object) == nullptr) {
    const Class& type = *get_class_of(loader_object);
    Loader& loader = registry.loaders.emplace_back(type.loader->is_boot() ? get_loader_kind(type) : Kind::kUser);
    loader.metaspace_.set_anchor(loader_object);
    loader_record.set_value(loader_object, &loader);
  }
  return *loader_record.get_value(loader_object);
}

std::string Loader::format_name() const {
  if (is_boot()) return "'bootstrap'";
  Ref name = loader_name.get_value(get_object());
  return name ? to_modified_utf8(name) : get_class_of(get_object())->get_java_name();
}

Class* Loader::find_class(std::string_view name) const {
  std::lock_guard guard(mutex_);
  auto it = classes_.find(name);
  return it != classes_.end() ? it->second : nullptr;
}

Class* Loader::record_class(Class* type) {
  std::lock_guard guard(mutex_);
  return classes_.try_emplace(type->name, type).first->second;
}

bool is_reflection_loader(const Loader& loader) {
  if (loader.get_kind() != Loader::Kind::kUser) return false;
  const Class& type = *get_class_of(loader.get_object());
  return type.loader->is_boot() && type.name == "jdk/internal/reflect/DelegatingClassLoader";
}

Metaspace& make_hidden_class_metaspace() {
  std::lock_guard guard(registry.mutex);
  return registry.hidden_class_metaspaces.emplace_back(Metaspace::Lifetime::kUnloadable);
}

std::vector<Class*> list_loaded_classes() {
  std::vector<Class*> classes;
  std::lock_guard guard(registry.mutex);
  registry.for_each_metaspace([&](Metaspace& metaspace) {
    for (Class* type : metaspace.get_classes()) classes.push_back(type);
  });
  return classes;
}

ClassCounts get_class_counts() { return {registry.loaded_count, registry.unloaded_count}; }

void record_class_load(const Class& type, std::string_view source) {
  ++registry.loaded_count;
  if (load_log.is_enabled()) load_log.write_line(std::format("{} source: {}", type.get_java_name(), source));
}

void unload_dead_classes(UnloadListener& listener) {
  std::lock_guard guard(registry.mutex);
  std::vector<Class*> dead_classes;
  registry.for_each_metaspace([&](Metaspace& metaspace) {
    if (!metaspace.is_dead()) return;
    for (Class* type : metaspace.get_classes()) dead_classes.push_back(type);
  });
  if (!dead_classes.empty()) listener.on_classes_unloading(dead_classes);
  for (Class* type : dead_classes) {
    if (type->is_array()) continue;
    ++registry.unloaded_count;
    if (unload_log.is_enabled()) unload_log.write_line("unloading class " + type->get_java_name());
  }
  for (Loader& loader : registry.loaders) {
    if (loader.get_metaspace().is_dead()) listener.on_loader_unloading(loader);
  }
  registry.hidden_class_metaspaces.remove_if([](Metaspace& metaspace) { return metaspace.is_dead(); });
  registry.loaders.remove_if([](Loader& loader) { return loader.get_metaspace().is_dead(); });
  resize_metaspace();
}

}  // namespace tessera::vm
