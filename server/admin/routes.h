// The routes of the admin API, which server/admin/openapi.yaml describes.
#pragma once

#include <span>
#include <string_view>

#include "server/admin/call.h"

namespace insula {

struct AdminRoute {
  enum class Kind {
    probe,     // needs no token
    scrape,    // needs none by default
    question,  // like those two, answered on the I/O thread, whatever the VM and the workers are doing
    inquiry,   // waits for the disk or for Java
    change,    // waits too, and is logged
  };

  std::string_view method;
  std::string_view pattern;  // a {placeholder} stands for one segment
  Kind kind;
  // Throws DeployError, ExchangeError and BadRequest.
  Reply (*answer)(const AdminCall&);
  std::string_view action = {};  // for errors: "cannot deploy "shop""
};

// The first that matches counts.
std::span<const AdminRoute> admin_routes();

}  // namespace insula
