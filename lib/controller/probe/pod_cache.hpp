// Caches the pods of one kind of job in one namespace. It exists only while a probe needs it.
#pragma once

#include <map>

#include "controller/context.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::controller {

struct ProbedPod {
  std::string uid;
  std::string job_uid;  // empty where the pod does not say
  std::string task;
  std::string ip;
  std::optional<model::PodPhase> phase;  // none while it is being deleted
};

using Pods = std::map<std::string, ProbedPod>;  // by name

class PodCache {
 public:
  PodCache(const Context& context, const model::JobKind& kind, const std::string& ns);

  // Returns the job's pods, and wakes the flow `owner` when one of them next changes.
  const Pods& of(const std::string& job, const std::string& owner);

 private:
  void on_changed(const json::Value& object);
  void on_deleted(const json::Value& object);
  void notify(const std::string& job);

  const Context& context_;
  model::JobKind kind_;
  std::map<std::string, Pods> by_job_;
  std::map<std::string, std::string> waiting_;  // the flow, by job
  kube::Reflector reflector_;
};

}  // namespace jobflow::controller
