// The daemon's settings, as docs/configuration.md describes them. Every member holds its default.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace insula {

struct Bytes {
  std::uint64_t count = 0;
  auto operator<=>(const Bytes&) const = default;
};

constexpr Bytes kib(std::uint64_t n) { return {n << 10}; }
constexpr Bytes mib(std::uint64_t n) { return {n << 20}; }
constexpr Bytes gib(std::uint64_t n) { return {n << 30}; }

using Duration = std::chrono::milliseconds;

struct ListenAddress {
  std::string host;        // an IP address or a host name, without brackets
  std::uint16_t port = 0;  // 0: any free port
  bool operator==(const ListenAddress&) const = default;
};

// A range of IP addresses. IPv4 is held as IPv4-mapped IPv6, so one comparison serves both.
struct Network {
  std::array<std::uint8_t, 16> address{};
  unsigned prefix_bits = 128;
  bool operator==(const Network&) const = default;
};

enum class Collector { serial, parallel, cms, g1 };
enum class Delegation { child_first, parent_first };
enum class DefaultEncoding { utf_8, none };
enum class Redirects { relative, absolute };

// What becomes of a version when one of its load-on-startup servlets fails to start.
enum class ServletFailure { refuse, tolerate };
enum class RedeployStrategy { overlap, restart };

struct AppLimits {
  std::optional<Bytes> heap;
  std::optional<Bytes> metaspace;
  std::optional<Bytes> direct_memory;
  std::optional<unsigned> threads;
  std::optional<unsigned> open_files;
  std::optional<double> cpu;  // in cores
  std::optional<Duration> request_time;
  bool operator==(const AppLimits&) const = default;
};

struct RedeploySettings {
  RedeployStrategy strategy = RedeployStrategy::overlap;
  Duration drain_time = std::chrono::seconds{30};
  bool operator==(const RedeploySettings&) const = default;
};

struct WorkerSettings {
  unsigned max = 200;
  unsigned queue = 10'000;  // requests that may wait for a worker
  Duration idle_time = std::chrono::seconds{30};
  bool operator==(const WorkerSettings&) const = default;
};

struct User {
  std::string password_hash;  // as crypt(3) writes it
  std::string digest_hash;    // of "name:realm:password", by MD5 or SHA-256, in lower-case hexadecimal
  std::vector<std::string> roles;
  bool operator==(const User&) const = default;
};

struct RedisSettings {
  ListenAddress address;
  std::string user = "default";
  std::string password;
  unsigned database = 0;
  bool operator==(const RedisSettings&) const = default;
};

struct SessionSettings {
  unsigned max = 100'000;
  std::optional<RedisSettings> redis;
  bool operator==(const SessionSettings&) const = default;
};

struct FormLimits {
  Bytes max_size = mib(2);
  unsigned max_parameters = 10'000;
  unsigned max_parts = 1000;
  bool operator==(const FormLimits&) const = default;
};

// By name under java:comp/env, each with the attributes that it would have in Tomcat's context.xml.
using JndiEntries = std::map<std::string, std::map<std::string, std::string>>;

struct AppSettings {
  Delegation delegation = Delegation::child_first;
  std::vector<std::string> parent_first_packages;  // "org.slf4j": that package and those under it
  std::map<std::string, std::string> properties;
  std::map<std::string, std::string> parameters;                                 // of the servlet context
  std::map<std::string, std::map<std::string, std::string>> servlet_parameters;  // by the servlet's name
  JndiEntries jndi;
  AppLimits limits;
  RedeploySettings redeploy;
  WorkerSettings workers;
  std::map<std::string, User> users;
  SessionSettings sessions;
  FormLimits forms;
  DefaultEncoding default_encoding = DefaultEncoding::utf_8;
  Redirects redirects = Redirects::relative;
  std::optional<ServletFailure> servlet_failure;  // unset: as the bundle says
  Duration start_time = std::chrono::minutes{10};
  bool operator==(const AppSettings&) const = default;
};

struct VmSettings {
  std::optional<Bytes> heap;    // unset: the VM chooses
  std::optional<Collector> gc;  // likewise
  std::vector<std::string> options;
  bool operator==(const VmSettings&) const = default;
};

enum class ClientCertificates { optional, required };

// PEM files.
struct TlsSettings {
  std::filesystem::path certificate;  // with its chain
  std::filesystem::path key;
  std::filesystem::path client_authorities;  // empty if clients are not asked for certificates
  ClientCertificates client_certificates = ClientCertificates::optional;
  bool operator==(const TlsSettings&) const = default;
};

struct AdminSettings {
  ListenAddress listen{"127.0.0.1", 8081};
  std::optional<TlsSettings> tls;
  bool public_metrics = true;
  bool operator==(const AdminSettings&) const = default;
};

struct GzipSettings {
  bool enabled = false;
  Bytes min_size = kib(1);
  std::vector<std::string> types{"text/html",
                                 "text/plain",
                                 "text/css",
                                 "text/csv",
                                 "text/xml",
                                 "text/javascript",
                                 "application/javascript",
                                 "application/json",
                                 "application/xml",
                                 "image/svg+xml"};
  bool operator==(const GzipSettings&) const = default;
};

struct HttpSettings {
  Bytes max_head_size = kib(16);
  unsigned max_headers = 100;
  unsigned max_connections = 20'000;
  std::optional<unsigned> max_connections_per_client;
  Duration head_time = std::chrono::seconds{20};
  Duration idle_time = std::chrono::seconds{60};
  Duration stall_time = std::chrono::seconds{60};
  std::vector<Network> trusted_proxies;
  GzipSettings gzip;
  std::optional<std::filesystem::path> access_log;
  bool operator==(const HttpSettings&) const = default;
};

struct BundleLimits {
  Bytes max_size = mib(512);
  Bytes max_expanded_size = gib(2);
  unsigned max_entries = 100'000;
  unsigned history = 3;  // earlier versions kept for rollback
  bool operator==(const BundleLimits&) const = default;
};

struct Settings {
  ListenAddress listen{"127.0.0.1", 8080};
  std::optional<TlsSettings> tls;
  AdminSettings admin;
  std::filesystem::path data_dir = "data";
  std::filesystem::path shared_lib = "lib";  // need not exist
  std::optional<std::filesystem::path> watch_dir;
  HttpSettings http;
  BundleLimits bundles;
  VmSettings vm;
  AppSettings app_defaults;
  std::map<std::string, AppSettings> apps;  // each already laid over app_defaults
  bool operator==(const Settings&) const = default;

  // "shop##2" has the settings of "shop", unless it has its own.
  const AppSettings& app(const std::string& name) const {
    auto found = apps.find(name);
    if (found == apps.end()) found = apps.find(name.substr(0, name.find("##")));
    return found == apps.end() ? app_defaults : found->second;
  }
};

}  // namespace insula
