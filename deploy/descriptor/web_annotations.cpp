#include "deploy/descriptor/web_annotations.h"

#include <algorithm>

#include "classfile/annotations.h"
#include "deploy/deploy_error.h"

namespace insula::descriptor {
namespace {

std::string element_text(const vm::Annotation& annotation, std::string_view element) {
  const vm::AnnotationValue* value = annotation.find(element);
  return value ? std::string(value->text) : "";
}

Names element_texts(const vm::Annotation& annotation, std::string_view element) {
  Names texts;
  if (const vm::AnnotationValue* array = annotation.find(element)) {
    for (const vm::AnnotationValue& item : array->items) texts.emplace_back(item.text);
  }
  return texts;
}

Names annotated_patterns(const vm::Annotation& annotation, const std::string& origin) {
  if (annotation.find("value") && annotation.find("urlPatterns")) {
    throw DeployError(DeployError::Kind::bad_bundle, origin + ": its annotation has both value and urlPatterns",
                      "Keep one of them.");
  }
  return element_texts(annotation, annotation.find("value") ? "value" : "urlPatterns");
}

Component annotated_component(const vm::ClassImage& image, const vm::Annotation& annotation,
                              std::string_view name_element, const std::string& origin) {
  Component component{
      .name = element_text(annotation, name_element), .class_name = binary_name(image.name), .origin = origin};
  if (component.name.empty()) component.name = component.class_name;
  if (const vm::AnnotationValue* async = annotation.find("asyncSupported")) component.async = async->integer != 0;
  if (const vm::AnnotationValue* parameters = annotation.find("initParams")) {
    for (const vm::AnnotationValue& each : parameters->items) {
      component.parameters.emplace(element_text(each.annotation, "name"), element_text(each.annotation, "value"));
    }
  }
  return component;
}

void add_annotated_servlet(const vm::ClassImage& image, const vm::Annotation& annotation, const std::string& origin,
                           Descriptor& into) {
  Servlet servlet{annotated_component(image, annotation, "name", origin)};
  if (const vm::AnnotationValue* order = annotation.find("loadOnStartup")) servlet.load_on_startup = order->integer;
  for (const std::string& pattern : annotated_patterns(annotation, origin)) {
    into.servlet_mappings.push_back({servlet.name, pattern, origin});
  }
  into.servlets.push_back(std::move(servlet));
}

void add_annotated_filter(const vm::ClassImage& image, const vm::Annotation& annotation, const std::string& origin,
                          Descriptor& into) {
  const Component& filter = into.filters.emplace_back(annotated_component(image, annotation, "filterName", origin));
  into.filter_mappings.push_back({
      .name = filter.name,
      .patterns = annotated_patterns(annotation, origin),
      .servlets = element_texts(annotation, "servletNames"),
      .dispatchers = element_texts(annotation, "dispatcherTypes"),
      .origin = origin,
  });
}

}  // namespace

std::string binary_name(std::string_view name) {
  if (name.size() > 1 && name.ends_with(';')) name = name.substr(1, name.size() - 2);
  std::string dotted(name);
  std::ranges::replace(dotted, '/', '.');
  return dotted;
}

void read_web_annotations(const vm::ClassImage& image, const std::string& origin, Descriptor& into) {
  for (const vm::Annotation& annotation : vm::visible_annotations(image, image.attributes)) {
    if (annotation.type == "Ljakarta/servlet/annotation/WebServlet;") {
      add_annotated_servlet(image, annotation, origin, into);
    } else if (annotation.type == "Ljakarta/servlet/annotation/WebFilter;") {
      add_annotated_filter(image, annotation, origin, into);
    } else if (annotation.type == "Ljakarta/servlet/annotation/WebListener;") {
      into.listeners.push_back(binary_name(image.name));
    }
  }
}

Names handled_types(const vm::ClassImage& image) {
  Names types;
  for (const vm::Annotation& annotation : vm::visible_annotations(image, image.attributes)) {
    if (annotation.type != "Ljakarta/servlet/annotation/HandlesTypes;") continue;
    for (const std::string& type : element_texts(annotation, "value")) types.push_back(binary_name(type));
  }
  return types;
}

}  // namespace insula::descriptor
