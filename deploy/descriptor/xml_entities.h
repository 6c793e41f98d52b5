// Expands the entities that a descriptor declares (XML 1.0, 4), which the parser of descriptors knows nothing of.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "loaders/source.h"

namespace insula::descriptor {

// Where a descriptor lies. Its external entities can be files of the same bundle or jar, and nothing else.
struct XmlHome {
  const loaders::Source* source = nullptr;
  std::string entry;
};

struct ExpandedXml {
  std::string text;                         // the elements alone
  std::vector<std::ptrdiff_t> line_starts;  // in `text`, of each line of the original but the first
  std::string fault;                        // if there is one, `text` ends on its line
};

// `text` is UTF-8.
ExpandedXml expand_entities(std::string_view text, const XmlHome& home);

}  // namespace insula::descriptor
