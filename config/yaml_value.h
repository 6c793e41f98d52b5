// A node of the configuration that knows where it stands, so that every complaint names the file, line and key.
#pragma once

#include <yaml-cpp/yaml.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "config/config_file.h"

namespace insula {

class YamlValue {
 public:
  struct Key {
    std::string_view name;
    std::function<void(const YamlValue&)> read;
  };

  // The document's root. `file` must outlive it.
  YamlValue(const YAML::Node& root, const std::filesystem::path& file) : node_{root}, file_{file} {}

  // Reads a mapping whose keys are among `keys`, in the order of `keys`. A key without a value counts as absent.
  void read_keys(std::initializer_list<Key> keys) const;
  // A mapping with keys of the user's choice.
  std::vector<YamlValue> entries() const;
  // A list; a lone value is a list of one.
  std::vector<YamlValue> items() const;

  const std::string& name() const { return name_; }
  bool is_empty() const { return node_.IsNull(); }
  bool is_mapping() const { return node_.IsMap(); }
  std::string text() const;
  bool boolean() const;
  unsigned count(unsigned least) const;
  double positive_number() const;
  Bytes size(Bytes least) const;
  Duration duration(Duration least) const;
  ListenAddress address() const;
  Network network() const;
  std::filesystem::path path() const;

  // The enumerator whose position is that of the value in `names`.
  template <class Enum>
  Enum choice(std::initializer_list<std::string_view> names) const {
    return static_cast<Enum>(index_in(names));
  }

  // "insula.yaml:3: vm.gc: " and the remark.
  std::string locate(std::string_view remark) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void expected(std::string_view what) const;

 private:
  YamlValue child(const YAML::Node& node, const YAML::Mark& mark, const std::string& name) const;
  std::size_t index_in(std::initializer_list<std::string_view> names) const;

  YAML::Node node_;
  const std::filesystem::path& file_;
  int line_ = 1;
  std::string name_;
  std::string key_path_;
};

}  // namespace insula
