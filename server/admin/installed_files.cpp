#include "server/admin/installed_files.h"

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <sstream>

#include "insula/vm.h"
#include "server/admin/documents.h"

namespace insula {

Reply installed_file_reply(const std::string& name) {
  static const std::map<std::string, std::string_view> types{{".html", "text/html"},
                                                             {".js", "text/javascript"},
                                                             {".css", "text/css"},
                                                             {".svg", "image/svg+xml"},
                                                             {".yaml", "application/yaml"}};
  const std::filesystem::path file = vm::library_folder() / "insula/admin" / name;
  const auto type = types.find(file.extension());
  const std::ifstream in{file, std::ios::binary};
  if (type == types.end() || !in) return problem_reply(404, fmt::format("the dashboard has no file {:?}", name));
  std::ostringstream contents;
  contents << in.rdbuf();
  return {
      200,
      fmt::format("Content-Type: {}; charset=utf-8\r\nCache-Control: no-cache\r\nX-Content-Type-Options: nosniff\r\n"
                  "Content-Security-Policy: default-src 'self'; frame-ancestors 'none'; base-uri 'none'\r\n",
                  type->second),
      std::move(contents).str()};
}

}  // namespace insula
