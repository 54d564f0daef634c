// What kubectl does to a text before its YAML parser sees it.
#pragma once

#include <string>
#include <string_view>

namespace jobflow::json {

// Removes a byte-order mark, and converts the text from UTF-16 if the mark calls for that. Throws YamlError.
std::string to_utf8(std::string_view bytes);

// Ends every line with a line feed, the last one too. kubectl splits a text into documents only at lines that hold a
// bare `---`, so this throws YamlError for a document that kubectl would refuse or overlook.
std::string with_plain_lines(std::string_view text);

}  // namespace jobflow::json
