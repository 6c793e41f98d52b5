// One element of a class path: a folder or a jar.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <vector>

namespace insula::loaders {

// The release whose classes the VM runs, and so the highest that a multi-release jar is searched for.
inline constexpr int java_release = 17;

// The most that is read into memory as one class, descriptor or manifest. The largest real classes are about 1 MB.
inline constexpr std::size_t max_entry_bytes = 64 << 20;

// A jar or one of its entries cannot be read. The message names the file.
class SourceError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Entries are named as in a jar: relative, with '/' between the parts. Every method may be called from any thread.
class Source {
 public:
  virtual ~Source() = default;

  const std::filesystem::path& file() const { return file_; }
  // How messages name it: "WEB-INF/lib/cart.jar".
  const std::string& label() const { return label_; }

  virtual bool is_jar() const = 0;

  // The entry that answers for `name`. It differs from `name` for a folder, which gains a '/', and for a file that a
  // multi-release jar has a better version of.
  virtual std::optional<std::string> resolve(const std::string& name) const = 0;

  // The bytes of a resolved entry, or nothing if there are more than max_entry_bytes. Throws SourceError.
  virtual std::optional<std::string> read_if_small(const std::string& entry) const = 0;

  // The names that resolve to a file, sorted.
  virtual std::vector<std::string> names() const = 0;

  // The bytes of the file that answers for `name`, if one does. Throws SourceError, also for one that is too large.
  std::optional<std::string> read(const std::string& name) const;

  // Something that follows from the contents alone. A jar derives it once, for everybody who has the same file open.
  template <typename Fact>
  std::shared_ptr<const Fact> fact(const std::function<Fact()>& derive) const {
    return std::static_pointer_cast<const Fact>(remember(typeid(Fact), [&] { return AnyFact(new Fact(derive())); }));
  }

 protected:
  using AnyFact = std::shared_ptr<const void>;
  virtual AnyFact remember(std::type_index /*kind*/, const std::function<AnyFact()>& derive) const { return derive(); }

  Source(std::filesystem::path file, std::string label) : file_(std::move(file)), label_(std::move(label)) {}

 private:
  std::filesystem::path file_;
  std::string label_;
};

// The folder need not exist. It is read live, so files that an app writes there are found.
std::shared_ptr<const Source> open_folder(const std::filesystem::path& folder, std::string label);

// Throws SourceError if `file` is not a zip archive. Hard links to one file share its descriptor, index and facts,
// which last until their last user lets go.
std::shared_ptr<const Source> open_jar(const std::filesystem::path& file, std::string label);

// The size of the jars that are open, each counted once.
std::uint64_t open_jar_bytes();

}  // namespace insula::loaders
