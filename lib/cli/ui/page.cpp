#include "cli/ui/page.hpp"

#ifdef JOBFLOW_PAGE_FOLDER

#define JOBFLOW_EMBED(symbol, file) \
  asm(".pushsection .rodata\n" #symbol ": .incbin \"" JOBFLOW_PAGE_FOLDER "/" file "\"\n.byte 0\n.popsection")

JOBFLOW_EMBED(jobflow_page_html, "index.html");
JOBFLOW_EMBED(jobflow_page_script, "app.js");
JOBFLOW_EMBED(jobflow_page_style, "app.css");
extern "C" const char jobflow_page_html[];
extern "C" const char jobflow_page_script[];
extern "C" const char jobflow_page_style[];

#endif

namespace jobflow::cli::ui {

std::optional<net::ServerReply> page_file([[maybe_unused]] std::string_view path,
                                          [[maybe_unused]] std::string_view nonce) {
#ifdef JOBFLOW_PAGE_FOLDER
  if (path == "/app.js")
    return net::ServerReply{.content_type = "text/javascript; charset=utf-8", .body = jobflow_page_script};
  if (path == "/app.css")
    return net::ServerReply{.content_type = "text/css; charset=utf-8", .body = jobflow_page_style};
  if (path == "/") {
    constexpr std::string_view mark = "STYLE_NONCE";
    std::string html = jobflow_page_html;
    return net::ServerReply{.content_type = "text/html; charset=utf-8",
                            .body = html.replace(html.find(mark), mark.size(), nonce)};
  }
#endif
  return std::nullopt;
}

}  // namespace jobflow::cli::ui
