#include "server/admin/cross_site.h"

#include "server/http/fields.h"

namespace insula {

bool may_be_cross_site(const Exchange& request) {
  // "same-site" is not enough: the apps' pages are on the same host.
  if (const auto site = request.field("Sec-Fetch-Site")) return site != "same-origin" && site != "none";
  if (const auto origin = request.field("Origin")) {
    const std::size_t scheme_end = origin->find("://");
    return scheme_end == std::string_view::npos ||
           !equals_in_any_case(origin->substr(scheme_end + 3), request.field("Host").value_or(""));
  }
  // Over plain HTTP a browser's GET has neither of those, and Tomcat's Manager makes changes with GET. A page cannot
  // remove Accept-Language, which tells a browser from the tools that borrow its name, nor add a Bearer token.
  const bool is_browser =
      request.field("User-Agent").value_or("").starts_with("Mozilla/") && request.field("Accept-Language");
  return is_browser && !request.field("Authorization").value_or("").starts_with("Bearer ");
}

}  // namespace insula
