#include "server/metrics/process_metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace insula {
namespace {

const std::chrono::duration<double> process_start = std::chrono::system_clock::now().time_since_epoch();

}  // namespace

void add_process_metrics(Scrape& scrape) {
  scrape.counter("process_cpu_seconds_total", "User and system CPU time.",
                 static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  scrape.gauge("process_start_time_seconds", "When the process started, since the Unix epoch.", process_start.count());

  std::error_code no_descriptor_left;
  const std::filesystem::directory_iterator descriptors{"/proc/self/fd", no_descriptor_left};
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t open = no_descriptor_left ? limit.rlim_cur : std::distance(begin(descriptors), end(descriptors)) - 1;
  scrape.gauge("process_open_fds", "Open file descriptors.", open);
  scrape.gauge("process_max_fds", "The limit on open file descriptors.", limit.rlim_cur);

  std::uint64_t virtual_pages = 0;
  std::uint64_t resident_pages = 0;
  if (std::ifstream{"/proc/self/statm"} >> virtual_pages >> resident_pages) {
    scrape.gauge("process_virtual_memory_bytes", "Address space in use.", virtual_pages * ::getpagesize());
    scrape.gauge("process_resident_memory_bytes", "Resident memory.", resident_pages * ::getpagesize());
  }
}

}  // namespace insula
