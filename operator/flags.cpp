#include "flags.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "net/socket.hpp"
#include "validate/syntax.hpp"
#include "validate/topology_levels.hpp"

namespace jobflow::app {
namespace {

constexpr const char* summary =
    "Runs Volcano JobFlows, and follows edits to them: what is still valid is kept, and the rest runs again.\n"
    "With only a kubeconfig, it opens no port and takes no lease.\n";

constexpr const char* epilogue = R"(Examples:
  operator --kubeconfig ~/.kube/config --namespace team-a
  operator --leader-elect --health-port 8081 --metrics-port 8080 --webhook-port 9443

The operator's own namespace is its pod's, or else that of the kubeconfig's context.
Exit status: 0 after SIGTERM or SIGINT, 2 for a bad flag, 1 for a bad kubeconfig, a port in use or a lost lease.)";

// Takes a flag's value, or throws std::invalid_argument.
using Store = std::function<void(const std::string&)>;

Store text(std::string& field) {
  return [&field](const std::string& value) { field = value; };
}

template <class Number>
Store number(Number& field, Number least, Number most) {
  return [&field, least, most](const std::string& value) {
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), field);
    const bool in_range = field >= least && field <= most;
    if (error != std::errc() || end != value.data() + value.size() || !in_range) {
      throw std::invalid_argument(fmt::format("\"{}\" is not a number from {} to {}", value, least, most));
    }
  };
}

Store port(std::uint16_t& field) {
  return number<std::uint16_t>(field, 0, 65535);
}

template <class Choice>
Store one_of(Choice& field, std::vector<std::pair<std::string_view, Choice>> choices) {
  return [&field, choices = std::move(choices)](const std::string& value) {
    std::vector<std::string_view> names;
    for (const auto& [name, choice] : choices) {
      if (name == value) {
        field = choice;
        return;
      }
      names.push_back(name);
    }
    throw std::invalid_argument(fmt::format("\"{}\" is not one of: {}", value, fmt::join(names, ", ")));
  };
}

std::string namespace_name(const std::string& value) {
  if (validate::syntax::dns_label.matches(value)) return value;
  throw std::invalid_argument(fmt::format("\"{}\" {}", value, validate::syntax::dns_label.demand));
}

// One heading of the help.
class Section {
 public:
  Section(CLI::App& app, std::string heading) : app_(app), heading_(std::move(heading)) {}

  CLI::Option* add(const std::string& flag, const std::string& value_name, const std::string& help, Store store) {
    const auto store_each = [flag, store = std::move(store)](const CLI::results_t& values) {
      try {
        std::ranges::for_each(values, store);
      } catch (const std::invalid_argument& error) {
        throw UsageError(fmt::format("{}: {}", flag, error.what()));
      }
      return true;
    };
    // A flag that is given again overrides, so that a kustomize patch can simply append one.
    return app_.add_option(flag, store_each, help)->type_name(value_name)->group(heading_)->take_all();
  }

  void add_switch(const std::string& flag, bool& field, const std::string& help) {
    app_.add_flag(flag, field, help)->group(heading_)->take_last();
  }

 private:
  CLI::App& app_;
  std::string heading_;
};

void add_cluster_flags(Section section, Flags& flags) {
  section.add("--kubeconfig", "FILE", "Default: $KUBECONFIG, the pod's service account, then ~/.kube/config",
              text(flags.cluster.kubeconfig));
  section.add("--context", "NAME", "The kubeconfig's context. Default: its current one", text(flags.cluster.context));
  section.add("--namespace", "NAME", "Run only this namespace's flows; repeat it for more. Default: all",
              [&flags](const std::string& value) {
                if (std::ranges::count(flags.namespaces, value) == 0) flags.namespaces.push_back(namespace_name(value));
              });
  section.add("--topology-levels", "LIST",
              fmt::format("The node label of each domain that a topologyConstraint may name, as in\n"
                          "zone=topology.kubernetes.io/zone,rack=example.com/rack\nDomains: {}",
                          fmt::join(model::topology_domains, ", ")),
              [&flags](const std::string& value) { flags.topology_levels = validate::parse_topology_levels(value); });
  section.add("--kube-api-qps", "N",
              "Most requests a second, but for lists, watches and the lease. Default: 0, no limit",
              number(flags.api_qps, 0.0, 1e6));
  section.add("--kube-api-burst", "N", "Requests that may go at once above that rate. Default: 100",
              number<std::size_t>(flags.api_burst, 1, 1'000'000));
}

void add_image_flags(Section section, Flags& flags) {
  section.add("--helper-image", "IMAGE",
              "The operator's own image, from which pods get the helper. Default: " + flags.images.helper,
              text(flags.images.helper));
  section.add("--rclone-image", "IMAGE", "Moves artifacts to and from buckets. Default: " + flags.images.rclone,
              text(flags.images.rclone));
}

void add_leader_flags(Section section, Flags& flags) {
  section.add_switch("--leader-elect", flags.leader_elect, "Act only while holding the Lease jobflow-operator");
  section.add("--leader-elect-namespace", "NAME", "Where that Lease is. Default: the operator's own namespace",
              [&flags](const std::string& value) { flags.leader_elect_namespace = namespace_name(value); });
}

void add_port_flags(Section section, Flags& flags) {
  section.add("--health-port", "PORT", "Serve /healthz and /readyz", port(flags.health_port));
  section.add("--metrics-port", "PORT", "Serve /metrics for Prometheus", port(flags.metrics_port));
  section.add("--webhook-port", "PORT", "Serve the validating webhook, over TLS", port(flags.webhook_port));
  section.add("--webhook-cert-dir", "FOLDER",
              "Serve its tls.crt and tls.key, and follow changes to them. Default: make a\n"
              "certificate, keep it in the Secret jobflow-webhook-cert, and set the caBundle",
              text(flags.webhook_cert_dir));
  section.add("--bind-address", "IP", "The address of all three ports. Default: every address",
              [&flags](const std::string& value) {
                if (!net::is_ip_address(value)) throw std::invalid_argument('"' + value + "\" is not an IP address");
                flags.bind_address = value;
              });
}

void add_log_flags(Section section, Flags& flags) {
  using log::Format;
  using log::Level;
  section.add(
      "--log-level", "LEVEL", "debug (every request), info, warning or error. Default: info",
      one_of(flags.log_level,
             {{"debug", Level::Debug}, {"info", Level::Info}, {"warning", Level::Warning}, {"error", Level::Error}}));
  section.add("--log-format", "FORMAT", "text or json. Default: text",
              one_of(flags.log_format, {{"text", Format::Text}, {"json", Format::Json}}));
}

}  // namespace

std::optional<Flags> parse_flags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app(summary, "operator");
  app.footer(epilogue);
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", "jobflow-operator " JOBFLOW_VERSION, "Print the version and exit");
  add_cluster_flags({app, "Cluster"}, flags);
  add_image_flags({app, "Images that the pods of steps may use"}, flags);
  add_leader_flags({app, "Replicas"}, flags);
  add_port_flags({app, "Ports, each closed unless it is given"}, flags);
  add_log_flags({app, "Log, on standard error"}, flags);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (!flags.webhook_cert_dir.empty() && flags.webhook_port == 0) {
    throw UsageError("--webhook-cert-dir needs --webhook-port");
  }
  return flags;
}

}  // namespace jobflow::app
