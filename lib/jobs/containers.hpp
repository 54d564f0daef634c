// Visits the containers of a pod's spec, to change them.
#pragma once

#include "json/json.hpp"

namespace jobflow::jobs {

template <class Visit>
void for_each_in(json::Editor pod, std::string_view list, const Visit& visit) {
  json::Value* containers = json::find(pod.value(), list);
  if (containers == nullptr) return;
  for (json::Value& container : json::items(*containers)) visit(json::Editor(container, pod.allocator()));
}

template <class Visit>
void for_each_container(json::Editor pod, const Visit& visit) {
  for (const std::string_view list : {"containers", "initContainers"}) for_each_in(pod, list, visit);
}

}  // namespace jobflow::jobs
