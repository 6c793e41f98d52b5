// What an app needs of the container, judged by its contents, so that it pays for nothing else.
#pragma once

#include <string_view>

#include "deploy/descriptor/survey.h"

namespace insula::descriptor {

// The files of an unpacked WAR, and the surveys of its class path, WEB-INF/classes first.
struct Contents {
  std::shared_ptr<const loaders::Source> root;
  Names files;
  Surveys surveys;
};

bool is_written_for_javax(const Contents& app);

// The container's own initializers that the app has a use for. `shared` is of shared_lib.
Names services_for(const Contents& app, const Surveys& shared);

bool may_use_websocket(const Contents& app, const Surveys& shared);

// True of those by which Tomcat sets up JSP and WebSocket. An app that can also run by itself brings them along.
bool is_replaced_initializer(std::string_view class_name);

}  // namespace insula::descriptor
