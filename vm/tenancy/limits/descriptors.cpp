#include "tenancy/limits/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sys/mman.h>
#include <unordered_map>

#include "tenancy/limits/imports.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

constexpr std::uint64_t spare_files_for_closing = 32;
// A quarter of what Linux allows a process by default. Without a free one, no thread starts and no heap grows.
constexpr std::uint64_t most_mapped_files = 16'000;

struct DescriptorTable {
  struct Entry {
    std::shared_ptr<App> app;
    bool is_severed = false;
  };

  void forget(int descriptor) {
    if (const auto entry = entries.extract(descriptor)) --entry.mapped().app->open_files;
  }

  std::mutex mutex;
  std::unordered_map<int, Entry> entries;  // the system's are not listed
  std::unordered_map<void*, std::shared_ptr<App>> mappings;
  const pid_t process = getpid();
};

// Never destroyed: daemon threads do I/O while the process exits.
DescriptorTable& descriptor_table() {
  static auto& table = *new DescriptorTable;
  return table;
}

// A child that the JDK has forked runs the same code, perhaps in the same memory, until it executes its program.
bool is_forked_child() { return getpid() != descriptor_table().process; }

std::shared_ptr<App> calling_app() {
  const Thread* self = Thread::current();
  return self != nullptr ? self->supervision->payer.load() : nullptr;
}

// The JDK repeats a call that a signal has interrupted, but a thread that is being stopped must get out.
template <class Result>
Result unless_kicked(Result result) {
  const Thread* self = Thread::current();
  if (result < 0 && errno == EINTR && self != nullptr && self->supervision->was_kicked.exchange(false))
    errno = ECANCELED;
  return result;
}

// `open` fills in the new descriptors, or returns a negative number.
template <std::size_t count>
int open_counted(int* descriptors, FunctionRef<int()> open) {
  const std::shared_ptr<App> app = calling_app();
  if (!app || is_forked_child()) return open();
  if (const std::uint64_t limit = app->limits().open_files;
      app->open_files + count > limit + (app->is_closing ? spare_files_for_closing : 0)) {
    app->hit(Limit::open_files, fmt::format("it can open no more than {} files and sockets", limit));
    errno = EMFILE;
    return -1;
  }
  const int result = unless_kicked(open());
  if (result < 0) return result;

  DescriptorTable& table = descriptor_table();
  const std::lock_guard lock{table.mutex};
  for (const int descriptor : std::span{descriptors, count}) {
    table.forget(descriptor);
    table.entries[descriptor] = {app};
    ++app->open_files;
  }
  return result;
}

template <auto function, class... Arguments>
int open_one(Arguments... arguments) {
  int descriptor = -1;
  return open_counted<1>(&descriptor, [&] { return descriptor = function(arguments...); });
}

int open_pipe(int* ends) {
  return open_counted<2>(ends, [&] { return pipe(ends); });
}

int open_socket_pair(int domain, int type, int protocol, int* ends) {
  return open_counted<2>(ends, [&] { return socketpair(domain, type, protocol, ends); });
}

DIR* open_folder(const char* path) {
  DIR* folder = nullptr;
  int descriptor = -1;
  open_counted<1>(&descriptor, [&] {
    folder = opendir(path);
    return descriptor = folder != nullptr ? dirfd(folder) : -1;
  });
  return folder;
}

int close_folder(DIR* folder) {
  if (!is_forked_child()) disown_descriptor(dirfd(folder));
  return closedir(folder);
}

int close_descriptor(int descriptor) {
  if (is_forked_child()) return close(descriptor);
  if (descriptor <= STDERR_FILENO) return 0;
  disown_descriptor(descriptor);
  return close(descriptor);
}

// The JDK closes a standard stream by putting /dev/null in its place.
int replace_descriptor(int source, int target) {
  return target <= STDERR_FILENO && !is_forked_child() ? target : dup2(source, target);
}

ssize_t read_bytes(int descriptor, void* bytes, std::size_t size) {
  return unless_kicked(read(descriptor, bytes, size));
}

ssize_t write_bytes(int descriptor, const void* bytes, std::size_t size) {
  if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO) {
    if (const std::shared_ptr<App> app = calling_app(); app && app->setup.listener) {
      app->setup.listener->on_output({static_cast<const char*>(bytes), size});
      return static_cast<ssize_t>(size);
    }
  }
  return unless_kicked(write(descriptor, bytes, size));
}

void* map_file(void* address, std::size_t size, int protection, int flags, int descriptor, off_t offset) {
  const std::shared_ptr<App> app = calling_app();
  if (app && app->mapped_files >= most_mapped_files) {
    app->hit(Limit::open_files, fmt::format("it can map no more than {} parts of files", most_mapped_files));
    errno = ENOMEM;
    return MAP_FAILED;
  }
  void* mapping = mmap(address, size, protection, flags, descriptor, offset);
  if (!app || mapping == MAP_FAILED) return mapping;
  const std::lock_guard lock{descriptor_table().mutex};
  if (descriptor_table().mappings.emplace(mapping, app).second) ++app->mapped_files;
  return mapping;
}

int unmap_file(void* mapping, std::size_t size) {
  {
    const std::lock_guard lock{descriptor_table().mutex};
    if (const auto entry = descriptor_table().mappings.extract(mapping)) --entry.mapped()->mapped_files;
  }
  return munmap(mapping, size);
}

template <class Function>
ImportReplacement instead_of(std::string_view name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

}  // namespace

void watch_descriptors_of(void* library) {
  const std::string_view name = file_name_of(library);
  if (name != "libjava.so" && name != "libnio.so" && name != "libnet.so") return;
  descriptor_table();
  const ImportReplacement replacements[] = {
      instead_of("open", open_one<open, const char*, int, mode_t>),
      instead_of("open64", open_one<open, const char*, int, mode_t>),
      instead_of("__open_2", open_one<open, const char*, int>),
      instead_of("socket", open_one<socket, int, int, int>),
      instead_of("accept", open_one<accept, int, sockaddr*, socklen_t*>),
      instead_of("dup", open_one<dup, int>),
      instead_of("epoll_create1", open_one<epoll_create1, int>),
      instead_of("eventfd", open_one<eventfd, unsigned, int>),
      instead_of("inotify_init", open_one<inotify_init>),
      instead_of("pipe", open_pipe),
      instead_of("socketpair", open_socket_pair),
      instead_of("opendir", open_folder),
      instead_of("closedir", close_folder),
      instead_of("close", close_descriptor),
      instead_of("dup2", replace_descriptor),
      instead_of("read", read_bytes),
      instead_of("write", write_bytes),
      instead_of("mmap64", map_file),
      instead_of("munmap", unmap_file),
  };
  replace_imports(library, replacements);
}

std::set<int> descriptors_of(const App& app) {
  DescriptorTable& table = descriptor_table();
  const std::lock_guard lock{table.mutex};
  std::set<int> descriptors;
  for (const auto& [descriptor, entry] : table.entries) {
    if (entry.app.get() == &app) descriptors.insert(descriptor);
  }
  return descriptors;
}

void disown_descriptor(int descriptor) {
  DescriptorTable& table = descriptor_table();
  const std::lock_guard lock{table.mutex};
  table.forget(descriptor);
}

// Under the lock, which keeps the number from being closed and given to somebody else.
void sever_descriptor(const App& app, int descriptor) {
  static const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  DescriptorTable& table = descriptor_table();
  const std::lock_guard lock{table.mutex};
  const auto found = table.entries.find(descriptor);
  if (found == table.entries.end() || found->second.app.get() != &app) return;
  const linger no_waiting{};
  setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &no_waiting, sizeof no_waiting);
  shutdown(descriptor, SHUT_RDWR);
  dup3(nothing, descriptor, O_CLOEXEC);
  found->second.is_severed = true;
}

void release_descriptors(const App& app) {
  DescriptorTable& table = descriptor_table();
  const std::lock_guard lock{table.mutex};
  std::erase_if(table.entries, [&](const auto& listed) {
    const auto& [descriptor, entry] = listed;
    if (entry.app.get() != &app) return false;
    if (entry.is_severed) close(descriptor);
    return true;
  });
}

}  // namespace insula::vm
