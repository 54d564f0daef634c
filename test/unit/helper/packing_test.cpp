#include "helper/transfer/packing.hpp"

#include <fcntl.h>

#include <catch2/catch.hpp>
#include <map>

#include "helper/transfer/claim.hpp"
#include "unit/helper/dice.hpp"

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;
using Kind = Entry::Kind;
using namespace std::string_view_literals;

class Scratch {
 public:
  Scratch() { fs::create_directory(root_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  fs::path folder(std::string_view name) const {
    fs::create_directories(root_ / name);
    return root_ / name;
  }

 private:
  fs::path root_ = fs::temp_directory_path() / ("jobflow-test-" + random_word());
};

// Does not use list_tree(), which is under test.
std::map<std::string, std::string> describe(const fs::path& folder) {
  std::map<std::string, std::string> found;
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(folder)) {
    std::string& text = found[each.path().string().substr(folder.string().size())];
    if (each.is_symlink()) {
      text = "link " + fs::read_symlink(each).string();
    } else if (each.is_regular_file()) {
      const bool runs = (each.status().permissions() & fs::perms::owner_exec) != fs::perms::none;
      text = (runs ? "program " : "file ") + File(each.path(), O_RDONLY).read(each.file_size());
    }
  }
  return found;
}

void fill(const fs::path& root, testing::TextDice& dice) {
  std::vector<fs::path> folders = {root};
  for (std::size_t count = dice.below(20); count > 0; --count) {
    const std::string name = dice.text({"..", " ", "\n", "\\", "\xFF", "é", "-"}, 3) + std::to_string(count);
    const fs::path path = folders.at(dice.below(folders.size())) / name;
    const std::size_t kind = dice.below(4);
    if (kind == 0) fs::create_directory(folders.emplace_back(path));
    if (kind == 1) fs::create_symlink(dice.text({"../", "/", "absent"}, 3) + ".", path);
    if (kind >= 2) write_file(path, dice.text({"\0"sv, ".0\0\0\0"sv, "text"}, 50));
    if (kind == 3) fs::permissions(path, fs::perms::owner_all);
  }
}

TEST_CASE("a packed folder comes out the same, in whatever pieces it arrives") {
  const unsigned seed = GENERATE(range(0U, 50U));
  INFO("seed " << seed);
  testing::TextDice dice(seed);
  const Scratch scratch;
  fill(scratch.folder("from"), dice);
  std::string stream;
  pack(scratch.folder("from"), [&](std::string_view bytes) { stream += bytes; });

  Unpacker unpacker(scratch.folder("to"));
  for (std::string_view rest = stream; !rest.empty();) {
    REQUIRE_FALSE(unpacker.is_whole());
    const std::string_view piece = rest.substr(0, 1 + dice.below(40));
    unpacker.take(piece);
    rest.remove_prefix(piece.size());
  }
  CHECK(unpacker.is_whole());
  CHECK(unpacker.written_bytes() == unpacker.total_bytes());
  CHECK(describe(scratch.folder("to")) == describe(scratch.folder("from")));
}

TEST_CASE("no stream leads outside its folder") {
  const Scratch scratch;
  const std::string outside = scratch.folder("outside");
  const std::vector<std::vector<Entry>> streams = {
      {{Kind::File, "../outside/file"}},
      {{Kind::File, outside + "/file"}},
      {{Kind::Folder, "a"}, {Kind::Folder, "a/../../outside/folder"}},
      {{Kind::Link, "link", outside}, {Kind::File, "link/file"}},
      {{Kind::Link, "link", outside}, {Kind::Link, "link/link", "/"}},
      {{Kind::Link, "link", outside + "/file"}, {Kind::Program, "link"}},
  };
  for (const std::vector<Entry>& entries : streams) {
    INFO(entries.back().path);
    std::string stream = encode_entry({});
    for (const Entry& entry : entries) stream += encode_entry(entry);
    CHECK_THROWS_WITH(Unpacker(scratch.folder(random_word())).take(stream), Catch::Contains("a path that leads"));
    CHECK(fs::is_empty(outside));
  }
}

TEST_CASE("an entry is a stored format") {
  CHECK(encode_entry({Kind::Program, "a/b", "", 12}) == "x12\0a/b\0\0"sv);
  CHECK(encode_entry({Kind::Link, "a", "../b"}) == "l0\0a\0../b\0"sv);
}

TEST_CASE("a pod that replaces another starts empty, unless other pods share the folder") {
  const bool sole_pod = GENERATE(true, false);
  const Scratch scratch;
  const fs::path artifact = scratch.folder("claim") / "flow/attempt/model";
  const Instructions writer{.sole_pod = sole_pod, .artifacts = {{.folder = artifact}}};
  prepare_claim(writer);
  write_file(artifact / "files/old", "");
  prepare_claim(writer);
  CHECK(fs::is_empty(artifact / "files") == sole_pod);
}

TEST_CASE("what a command has made outlasts a second run of the init container, and is open to every user") {
  const Scratch scratch;
  const fs::path artifact = scratch.folder("claim") / "model";
  const Instructions writer{
      .signal_folder = scratch.folder("signals"), .sole_pod = true, .artifacts = {{.folder = artifact}}};
  prepare_claim(writer);
  write_file(artifact / "files/made", "");
  fs::permissions(artifact / "files", fs::perms::owner_all);
  open_to_all(artifact / "files");
  write_file(scratch.folder("signals") / "succeeded", "");
  prepare_claim(writer);
  CHECK(fs::exists(artifact / "files/made"));
  CHECK(fs::status(artifact / "files").permissions() == fs::perms::all);
}

TEST_CASE("an input without its mark is lost, and deleting a folder follows no link") {
  const Scratch scratch;
  const fs::path artifact = scratch.folder("attempt/model/files").parent_path();
  const Instructions reader{.inputs = {{"train", "pvc://c/model", artifact}}};
  CHECK_THROWS_WITH(prepare_claim(reader), "The artifact pvc://c/model is lost; rerun step train");
  write_file(artifact / "mark", "");
  CHECK_NOTHROW(prepare_claim(reader));

  write_file(scratch.folder("kept") / "file", "");
  fs::create_symlink(scratch.folder("kept"), artifact / "files/link");
  delete_from_claim(artifact.parent_path());
  CHECK(describe(scratch.folder(".")) == std::map<std::string, std::string>{{"/kept", ""}, {"/kept/file", "file "}});
}

}  // namespace
}  // namespace jobflow::helper
