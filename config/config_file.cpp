// The schema: each key, with the member that it sets.
#include "config/config_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "config/app_name.h"
#include "config/network.h"
#include "config/password.h"
#include "config/quantities.h"
#include "config/yaml_value.h"

namespace insula {
namespace {

constexpr Bytes max_file_size = mib(1);
constexpr Bytes max_heap = gib(28);  // what the VM's 32-bit references reach
constexpr Duration one_millisecond{1};

class Schema {
 public:
  using Value = const YamlValue&;

  Configuration read(Value root) && {
    Settings& s = result_.settings;
    root.read_keys({
        {"listen", [&](Value v) { s.listen = v.address(); }},
        {"tls", [&](Value v) { s.tls = tls(v); }},
        {"admin", [&](Value v) { read_admin(v, s.admin); }},
        {"data_dir", [&](Value v) { s.data_dir = v.path(); }},
        {"shared_lib", [&](Value v) { s.shared_lib = v.path(); }},
        {"watch_dir", [&](Value v) { s.watch_dir = v.path(); }},
        {"http", [&](Value v) { read_http(v, s.http); }},
        {"bundles", [&](Value v) { read_bundles(v, s.bundles); }},
        {"vm", [&](Value v) { read_vm(v, s.vm); }},
        {"app_defaults", [&](Value v) { read_app(v, s.app_defaults); }},
        {"apps", [&](Value v) { read_apps(v, s); }},  // after the defaults that it builds on
    });
    if (s.listen == s.admin.listen && s.listen.port != 0) root.refuse("listen and admin.listen need different ports");
    return std::move(result_);
  }

 private:
  void read_admin(Value section, AdminSettings& s) {
    section.read_keys({
        {"listen", [&](Value v) { s.listen = v.address(); }},
        {"tls", [&](Value v) { s.tls = tls(v); }},
        {"public_metrics", [&](Value v) { s.public_metrics = v.boolean(); }},
    });
    if (s.tls && !s.tls->client_authorities.empty()) section.refuse("only the apps' port takes client certificates");
    if (!s.tls && !is_loopback(s.listen.host)) {
      result_.warnings.push_back(
          section.locate("the admin port is open to other machines without TLS, so its token travels in the clear. Set "
                         "admin.tls, or listen on 127.0.0.1."));
    }
  }

  static TlsSettings tls(Value section) {
    TlsSettings s;
    std::optional<ClientCertificates> demand;
    section.read_keys({
        {"certificate", [&](Value v) { s.certificate = v.path(); }},
        {"key", [&](Value v) { s.key = v.path(); }},
        {"client_authorities", [&](Value v) { s.client_authorities = v.path(); }},
        {"client_certificates", [&](Value v) { demand = v.choice<ClientCertificates>({"optional", "required"}); }},
    });
    if (demand && s.client_authorities.empty()) section.refuse("the key \"client_authorities\" is missing");
    s.client_certificates = demand.value_or(s.client_certificates);
    if (s.certificate.empty()) section.refuse("the key \"certificate\" is missing");
    if (s.key.empty()) s.key = s.certificate;
    return s;
  }

  static void read_http(Value section, HttpSettings& s) {
    section.read_keys({
        {"max_head_size", [&](Value v) { s.max_head_size = v.size(kib(1)); }},
        {"max_headers", [&](Value v) { s.max_headers = v.count(1); }},
        {"max_connections", [&](Value v) { s.max_connections = v.count(1); }},
        {"max_connections_per_client", [&](Value v) { s.max_connections_per_client = v.count(1); }},
        {"head_time", [&](Value v) { s.head_time = v.duration(one_millisecond); }},
        {"idle_time", [&](Value v) { s.idle_time = v.duration(one_millisecond); }},
        {"stall_time", [&](Value v) { s.stall_time = v.duration(one_millisecond); }},
        {"trusted_proxies",
         [&](Value v) {
           for (Value proxy : v.items()) s.trusted_proxies.push_back(proxy.network());
         }},
        {"gzip", [&](Value v) { read_gzip(v, s.gzip); }},
        {"access_log", [&](Value v) { s.access_log = v.path(); }},
    });
  }

  static void read_gzip(Value section, GzipSettings& s) {
    section.read_keys({
        {"enabled", [&](Value v) { s.enabled = v.boolean(); }},
        {"min_size", [&](Value v) { s.min_size = v.size(Bytes{0}); }},
        {"types",
         [&](Value v) {
           s.types.clear();
           for (Value type : v.items()) s.types.push_back(type.text());
         }},
    });
  }

  static void read_bundles(Value section, BundleLimits& s) {
    section.read_keys({
        {"max_size", [&](Value v) { s.max_size = v.size(kib(1)); }},
        {"max_expanded_size", [&](Value v) { s.max_expanded_size = v.size(kib(1)); }},
        {"max_entries", [&](Value v) { s.max_entries = v.count(1); }},
        {"history", [&](Value v) { s.history = v.count(0); }},
    });
  }

  static void read_vm(Value section, VmSettings& s) {
    section.read_keys({
        {"heap",
         [&](Value v) {
           s.heap = v.size(mib(8));
           if (s.heap > max_heap) v.expected("at most " + to_string(max_heap));
         }},
        {"gc", [&](Value v) { s.gc = v.choice<Collector>({"serial", "parallel", "cms", "g1"}); }},
        {"options",
         [&](Value v) {
           for (Value option : v.items()) s.options.push_back(option.text());
         }},
    });
  }

  void read_apps(Value section, Settings& s) {
    for (Value app : section.entries()) {
      if (!is_valid_app_name(app.name())) app.refuse(fmt::format("not a valid app name. {}", app_name_rule));
      read_app(app, s.apps[app.name()] = s.app_defaults);
    }
  }

  void read_app(Value section, AppSettings& s) {
    section.read_keys({
        {"delegation", [&](Value v) { s.delegation = v.choice<Delegation>({"child-first", "parent-first"}); }},
        {"parent_first_packages", [&](Value v) { s.parent_first_packages = packages(v); }},
        {"properties", [&](Value v) { read_properties(v, s.properties); }},
        {"parameters", [&](Value v) { read_properties(v, s.parameters); }},
        {"servlet_parameters",
         [&](Value v) {
           for (Value servlet : v.entries()) read_properties(servlet, s.servlet_parameters[servlet.name()]);
         }},
        {"jndi", [&](Value v) { read_jndi(v, s.jndi); }},
        {"limits", [&](Value v) { read_limits(v, s.limits); }},
        {"redeploy", [&](Value v) { read_redeploy(v, s.redeploy); }},
        {"workers", [&](Value v) { read_workers(v, s.workers); }},
        {"default_encoding", [&](Value v) { s.default_encoding = v.choice<DefaultEncoding>({"utf-8", "none"}); }},
        {"servlet_failure", [&](Value v) { s.servlet_failure = v.choice<ServletFailure>({"refuse", "tolerate"}); }},
        {"redirects", [&](Value v) { s.redirects = v.choice<Redirects>({"relative", "absolute"}); }},
        {"users", [&](Value v) { read_users(v, s.users); }},
        {"sessions", [&](Value v) { read_sessions(v, s.sessions); }},
        {"forms", [&](Value v) { read_forms(v, s.forms); }},
        {"start_time", [&](Value v) { s.start_time = v.duration(one_millisecond); }},
    });
  }

  static std::vector<std::string> packages(Value list) {
    std::vector<std::string> names;
    for (Value item : list.items()) {
      std::string name = item.text();
      if (name.ends_with(".*")) name.pop_back();
      if (name.ends_with('.')) name.pop_back();
      if (name.empty() || name.front() == '.' || name.find_first_of("/*, ") != std::string::npos) {
        item.expected("a package name, such as org.slf4j");
      }
      names.push_back(std::move(name));
    }
    return names;
  }

  void read_properties(Value section, std::map<std::string, std::string>& properties) {
    const std::vector<YamlValue> entries = section.entries();
    for (Value entry : entries) properties[entry.name()] = entry.is_empty() ? "" : entry.text();
  }

  static void read_jndi(Value section, JndiEntries& entries) {
    const auto text_of = [](Value v) { return v.is_empty() ? "" : v.text(); };
    for (Value entry : section.entries()) {
      auto& attributes = entries[entry.name()];
      if (!entry.is_mapping()) {
        attributes["value"] = text_of(entry);
        continue;
      }
      for (Value attribute : entry.entries()) attributes[attribute.name()] = text_of(attribute);
    }
  }

  void read_limits(Value section, AppLimits& s) {
    section.read_keys({
        {"heap", [&](Value v) { s.heap = v.size(mib(1)); }},
        {"metaspace", [&](Value v) { s.metaspace = v.size(kib(1)); }},
        {"direct_memory", [&](Value v) { s.direct_memory = v.size(Bytes{0}); }},
        {"threads", [&](Value v) { s.threads = v.count(1); }},
        {"open_files", [&](Value v) { s.open_files = v.count(1); }},
        {"cpu", [&](Value v) { s.cpu = v.positive_number(); }},
        {"request_time", [&](Value v) { s.request_time = v.duration(one_millisecond); }},
    });
  }

  void read_redeploy(Value section, RedeploySettings& s) {
    section.read_keys({
        {"strategy", [&](Value v) { s.strategy = v.choice<RedeployStrategy>({"overlap", "restart"}); }},
        {"drain_time", [&](Value v) { s.drain_time = v.duration(Duration::zero()); }},
    });
  }

  static void read_users(Value section, std::map<std::string, User>& users) {
    for (Value entry : section.entries()) {
      User& user = users[entry.name()];
      entry.read_keys({
          {"password_hash", [&](Value v) { user.password_hash = password_hash(v); }},
          {"digest_hash", [&](Value v) { user.digest_hash = digest_hash(v); }},
          {"roles",
           [&](Value v) {
             user.roles.clear();
             for (Value role : v.items()) user.roles.push_back(role.text());
           }},
      });
      const bool is_certificate_subject = entry.name().find('=') != std::string::npos;
      if (user.password_hash.empty() && user.digest_hash.empty() && !is_certificate_subject) {
        entry.refuse("the key \"password_hash\" is missing");
      }
    }
  }

  // The complaint does not repeat the value, which may be a password.
  static std::string password_hash(Value value) {
    if (!is_password_hash(value.text())) {
      value.refuse("not a hash of a password. Make one with \"openssl passwd -6\", \"mkpasswd\" or \"htpasswd -nB\".");
    }
    return value.text();
  }

  static std::string digest_hash(Value value) {
    std::string hash = value.text();
    if ((hash.size() != 32 && hash.size() != 64) || hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
      value.refuse("not a hash for DIGEST login. Make one with \"printf %s NAME:REALM:PASSWORD | sha256sum\".");
    }
    return hash;
  }

  static void read_sessions(Value section, SessionSettings& s) {
    section.read_keys({
        {"max", [&](Value v) { s.max = v.count(1); }},
        {"redis", [&](Value v) { read_redis(v, s.redis ? *s.redis : s.redis.emplace()); }},
    });
  }

  static void read_redis(Value section, RedisSettings& s) {
    section.read_keys({
        {"address", [&](Value v) { s.address = v.address(); }},
        {"user", [&](Value v) { s.user = v.text(); }},
        {"password", [&](Value v) { s.password = v.text(); }},
        {"database", [&](Value v) { s.database = v.count(0); }},
    });
    if (s.address.port == 0) section.refuse("it needs an address, such as 127.0.0.1:6379");
  }

  static void read_forms(Value section, FormLimits& s) {
    section.read_keys({
        {"max_size", [&](Value v) { s.max_size = v.size(Bytes{0}); }},
        {"max_parameters", [&](Value v) { s.max_parameters = v.count(1); }},
        {"max_parts", [&](Value v) { s.max_parts = v.count(1); }},
    });
  }

  static void read_workers(Value section, WorkerSettings& s) {
    section.read_keys({
        {"max", [&](Value v) { s.max = v.count(1); }},
        {"queue", [&](Value v) { s.queue = v.count(0); }},
        {"idle_time", [&](Value v) { s.idle_time = v.duration(one_millisecond); }},
    });
  }

  Configuration result_;
};

// YAML::Load ignores it, and YAML::LoadAll never returns from some broken files.
void refuse_second_document(std::string_view text, const YAML::Node& root, const std::filesystem::path& file) {
  const std::size_t marker = text.find("\n---", root.Mark().pos);
  if (marker == std::string_view::npos || text.find_first_not_of("- \r\n", marker) == std::string_view::npos) return;
  throw ConfigError{fmt::format("{}:{}: a second YAML document begins here. Remove the ---.", file.string(),
                                std::ranges::count(text.substr(0, marker), '\n') + 2)};
}

}  // namespace

Configuration read_configuration(const std::filesystem::path& file) {
  std::ifstream in{file, std::ios::binary};
  std::string text(max_file_size.count + 1, '\0');
  in.read(text.data(), std::ssize(text));
  if (!in.is_open() || in.bad()) throw ConfigError{fmt::format("{}: {}", file.string(), std::strerror(errno))};
  if (!in.eof()) throw ConfigError{fmt::format("{}: the file is over {}", file.string(), to_string(max_file_size))};
  text.resize(in.gcount());
  Configuration configuration = parse_configuration(text, file);
  configuration.file = file;
  return configuration;
}

Configuration parse_configuration(const std::string& text, const std::filesystem::path& file) {
  // yaml-cpp takes no lone CR for a line break, and would read all that follows a comment as part of it.
  std::string lines = text;
  if (text.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
  try {
    const YAML::Node root = YAML::Load(lines);
    refuse_second_document(lines, root, file);
    return Schema{}.read(YamlValue{root, file});
  } catch (const YAML::Exception& error) {
    const bool has_odd_spaces = text.find("\n\t") != std::string::npos || text.find("\u00a0") != std::string::npos;
    throw ConfigError{fmt::format("{}:{}: not valid YAML: {}{}", file.string(), error.mark.line + 1, error.msg,
                                  has_odd_spaces ? ". Replace tabs and no-break spaces with plain spaces." : "")};
  }
}

}  // namespace insula
