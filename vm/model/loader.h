#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/arena.h"
#include "support/hash_index.h"

namespace insula::vm {

class Loader;

// Names a module or a package of another loader without keeping it, or dangling: serials are never reused.
enum class Serial : std::uint64_t {};
Serial next_serial();

// What the VM needs of a module to check access (JVMS 5.4.4). Its loader's mutex guards the sets.
struct Module : Immovable {
  explicit Module(Loader& loader) : loader(loader) {}

  bool is_named() const { return !name.empty(); }

  Loader& loader;
  const Serial serial = next_serial();
  std::string name;
  std::string version;
  std::string location;
  Ref object = Ref::null;  // the java.lang.Module
  bool is_open = false;
  std::atomic<bool> reads_all_unnamed{};
  std::unordered_set<Serial> reads;
  // The packages exported to this module in particular. The importer keeps them because it dies first.
  std::unordered_set<Serial> granted_packages;
};

// A run-time package (JVMS 5.3): two classes are in the same one if they point at the same Package.
struct Package {
  std::string_view name;
  std::atomic<Module*> module;
  const Serial serial = next_serial();
  std::atomic<bool> exported_to_all{};
  std::atomic<bool> exported_to_unnamed{};
  std::atomic<bool> has_classes{};
};

// The VM's half of a class loader. It lives in its own arena. Safe to use from several threads.
class Loader : Immovable {
 public:
  explicit Loader(Arena& arena) : arena(arena), unnamed_module(*this) {}

  // A class that the loader defined, or that it has returned for `name` before.
  Class* find_class(std::string_view name);
  // Records `klass` under its name, unless the loader has a class of that name; returns the one that stands.
  Class& record_class(Class& klass);

  Package* find_package(std::string_view name);
  // A new package starts out in the unnamed module.
  Package& package(std::string_view name);
  std::vector<Package*> packages();

  // A lasting copy of the name of a jar or a folder, which many classes share.
  std::string_view remember_source(std::string_view source);

  void add_read(Module& from, const Module& to);
  void grant(Module& to, const Package& package);
  // Whether code in `from`, a module of this loader, may name the public classes of `package`.
  bool reads(const Module& from, const Module& to);
  bool is_exported_to(const Module& from, const Package& package);

  Arena& arena;
  Ref object = Ref::null;  // the java.lang.ClassLoader; null for the boot loader
  Module unnamed_module;
  std::string description = "'bootstrap'";  // for error messages
  bool is_boot = false;
  bool is_jdk = false;         // the boot or the platform loader: its classes are trusted
  bool is_reflection = false;  // defines generated accessors, which may access anything
  bool is_parallel_capable = true;

 private:
  Class* class_named(std::string_view name, std::uint32_t hash) const;

  std::mutex mutex_;
  HashIndex<ClassId> classes_;
  std::unordered_map<std::string_view, Package*> packages_;
  std::unordered_set<std::string_view> sources_;
};

}  // namespace insula::vm
