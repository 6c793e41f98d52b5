#pragma once

#include "server/exchange.h"

namespace insula {

// A browser that has once been given the Basic password sends it with every request, whichever page asks for that.
// This is true unless the request shows that it is not from a browser, or is from one of the admin port's own pages.
bool may_be_cross_site(const Exchange& request);

}  // namespace insula
