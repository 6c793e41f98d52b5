#include "deploy/descriptor/survey.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>

#include "classfile/annotations.h"
#include "deploy/descriptor/web_annotations.h"
#include "insula/vm.h"

namespace insula::descriptor {
namespace {

constexpr std::string_view class_suffix = ".class";

bool is_loadable_class(std::string_view name) {
  return name.ends_with(class_suffix) && !name.starts_with("META-INF/") && !name.ends_with("module-info.class");
}

bool has_bytes(std::string_view text, std::string_view part) {
  return ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

Names annotation_types_of(const vm::ClassImage& image) {
  std::set<std::string> types;
  const auto collect = [&](vm::Attributes attributes) {
    for (const vm::Annotation& each : vm::visible_annotations(image, attributes)) types.insert(binary_name(each.type));
  };
  collect(image.attributes);
  for (const vm::FieldInfo& field : image.fields) collect(field.attributes);
  for (const vm::MethodInfo& method : image.methods) collect(method.attributes);
  return {types.begin(), types.end()};
}

class Surveyor {
 public:
  Surveyor(const loaders::Source& source, InflationBudget& budget) : source_(source), budget_(budget) {}

  Survey run() && {
    for (const std::string& name : source_.names()) {
      if (is_loadable_class(name)) add_class(name);
      if (name.starts_with("META-INF/resources/")) survey_.resources.push_back(name);
      if (name.starts_with("META-INF/") && is_page(name) &&
          page_names_websocket(budget_.read(source_, name).value_or(""))) {
        survey_.names_websocket = survey_.names_websocket_server = true;
      }
      if (name.starts_with("META-INF/") && name.ends_with(".tld")) {
        survey_.has_tag_library_listeners |= declares_listener(budget_.read(source_, name).value_or(""));
      }
    }
    survey_.classes.shrink_to_fit();
    return std::move(survey_);
  }

 private:
  void add_class(const std::string& file) {
    const std::string bytes = budget_.read(source_, file).value_or("");
    const std::string name = binary_name(file.substr(0, file.size() - class_suffix.size()));
    ClassSummary summary = summarize_class(name, bytes);
    if (summary.name != name) return;  // no loader would take it from there

    if (has_bytes(bytes, "javax/")) survey_.javax_lead += uses_web_api("javax", summary, bytes) ? 1 : 0;
    if (has_bytes(bytes, "jakarta/")) {
      survey_.javax_lead -= uses_web_api("jakarta", summary, bytes) ? 1 : 0;
      survey_.names_jsp_factory |= has_bytes(bytes, "jakarta/servlet/jsp/JspFactory");
      survey_.names_websocket |= has_bytes(bytes, "jakarta/websocket/");
      survey_.names_websocket_server |= has_bytes(bytes, "jakarta/websocket/server/");
    }
    survey_.classes.push_back(std::move(summary));
  }

  bool uses_web_api(const std::string& root, const ClassSummary& summary, std::string_view bytes) const {
    if (source_.is_jar()) return builds_on(root + ".servlet.", summary) || builds_on(root + ".websocket.", summary);
    return has_bytes(bytes, root + "/servlet/") || has_bytes(bytes, root + "/websocket/");
  }

  // A bundled copy of an API does not count as its user.
  static bool builds_on(std::string_view package, const ClassSummary& summary) {
    const auto is_inside = [&](const std::string& name) { return name.starts_with(package); };
    return !is_inside(summary.name) &&
           (std::ranges::any_of(summary.supertypes, is_inside) || std::ranges::any_of(summary.annotations, is_inside));
  }

  const loaders::Source& source_;
  InflationBudget& budget_;
  Survey survey_;
};

}  // namespace

std::string ClassSummary::file() const {
  std::string path = name;
  std::ranges::replace(path, '.', '/');
  return path += class_suffix;
}

ClassSummary summarize_class(const std::string& name, const std::string& bytes) {
  if (bytes.size() >= 8 && bytes.starts_with("\xCA\xFE\xBA\xBE")) {
    const int version = vm::read_u16(reinterpret_cast<const std::uint8_t*>(bytes.data()) + 6);
    if (version > vm::newest_class_version)
      return {.name = name, .flaw = ClassSummary::Flaw::too_new, .version = version};
  }
  try {
    const auto image = vm::parse_class({bytes.begin(), bytes.end()}, vm::Trust::trusted);
    ClassSummary summary{
        .name = binary_name(image->name), .annotations = annotation_types_of(*image), .handles = handled_types(*image)};
    if (image->super_name != "java/lang/Object") summary.supertypes.push_back(binary_name(image->super_name));
    for (const std::string_view each : image->interface_names) summary.supertypes.push_back(binary_name(each));
    return summary;
  } catch (const vm::MalformedClass&) {
    return {.name = name, .flaw = ClassSummary::Flaw::malformed};
  }
}

Surveys survey(const loaders::ClassPath& class_path, InflationBudget& budget) {
  const loaders::ClassPath::Sources& sources = class_path.sources();
  Surveys surveys(sources.size());
  std::atomic<std::size_t> next = 0;
  const auto survey_some = [&] {
    for (std::size_t at = next++; at < sources.size(); at = next++) {
      surveys[at] = sources[at]->fact<Survey>([&] { return Surveyor(*sources[at], budget).run(); });
    }
  };
  constexpr std::size_t max_threads = 4;  // the largest jar takes about as long as a quarter of them all
  const std::size_t threads = std::min({sources.size(), max_threads, std::size_t{vm::usable_processors()}});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, survey_some));
  survey_some();
  for (std::future<void>& helper : helpers) helper.get();
  return surveys;
}

bool is_page(std::string_view name) {
  constexpr std::array extensions = {".jsp", ".jspx", ".jspf", ".tag", ".tagx", ".tagf", ".inc"};
  return std::ranges::any_of(extensions, [&](const char* each) { return name.ends_with(each); });
}

bool page_names_websocket(std::string_view page) { return has_bytes(page, "jakarta.websocket."); }

bool declares_listener(std::string_view tag_library) { return has_bytes(tag_library, "listener-class"); }

}  // namespace insula::descriptor
