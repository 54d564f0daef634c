// The owner of one flow, and everyone else but the operator who writes to the cluster.
#pragma once

#include "simulation/oracle/oracle.hpp"
#include "simulation/user/author.hpp"

namespace jobflow::simulation {

class User {
 public:
  User(Network& network, Cluster& cluster, Oracle& oracle, std::string flow_name);

  void create_flow();
  // A flow that Volcano's controller has run some of.
  void leave_flow_of_volcano();
  // These create the flow if there is none.
  void edit_flow();
  void mend_flow();

  // An edit that means nothing.
  void reorder_steps();
  // Gives each token that the status shows.
  void approve();
  bool is_asked_to_approve() const;
  void label_flow();
  void delete_flow();
  void delete_job();
  void upgrade_crds();
  void edit_template();
  bool follows_templates() const { return spec_.follows_templates; }
  // Each of these can block a step until unblock() is called.
  void delete_template();
  void take_name();
  void unblock();

 private:
  ObjectPtr flow() const { return store_.find(Kind::Flow, flow_name_); }
  void apply(const Spec& spec);
  void create_template(std::string_view name);
  json::Document job_named_for(std::string_view step) const;
  ObjectPtr run_as_volcano(const Step& step);

  Network& network_;
  Stage& stage_;
  Dice& dice_;
  Store& store_;
  Cluster& cluster_;
  Oracle& oracle_;
  Author author_;
  const std::string flow_name_;
  Spec spec_;
  std::vector<ObjectPtr> strangers_;
};

}  // namespace jobflow::simulation
