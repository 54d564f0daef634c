// A YAML document as it was read, with the line of each value.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace jobflow::json {

// An alias shares its anchor's node, so a document that would expand to a huge size is refused before it is expanded.
struct YamlNode {
  enum class Kind { Plain, Quoted, List, Map };
  struct Child {
    std::string key;  // empty in a list
    int line = 0;
    std::shared_ptr<const YamlNode> node;
    std::string written_key;  // set only if YAML reads the key as something else, as it reads n as "false"
  };

  Kind kind = Kind::Plain;
  int line = 0;
  int height = 0;
  std::size_t values = 1;
  std::size_t bytes = 0;
  std::string text;
  std::vector<Child> children;
};

}  // namespace jobflow::json
