// What kubectl does to a text before its YAML parser sees it.
#pragma once

#include <string>
#include <string_view>

namespace jobflow::json {

// Without its byte-order mark, which may call for UTF-16. Throws YamlError.
std::string to_utf8(std::string_view bytes);

// Every line ends in a line feed, the last one too. Throws YamlError for a document that kubectl would refuse or pass
// over, since it splits a text only at lines that hold a bare `---`.
std::string with_plain_lines(std::string_view text);

}  // namespace jobflow::json
