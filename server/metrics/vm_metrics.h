#pragma once

#include "insula/vm.h"
#include "server/metrics/scrape.h"

namespace insula {

// The jvm_* series, under the names of Prometheus's Java client, so that existing dashboards work.
void add_vm_metrics(Scrape& scrape, const vm::Statistics& statistics);

}  // namespace insula
