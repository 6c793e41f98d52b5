#pragma once

#include "server/metrics/scrape.h"

namespace insula {

// The process_* series that Prometheus's clients all export.
void add_process_metrics(Scrape& scrape);

}  // namespace insula
