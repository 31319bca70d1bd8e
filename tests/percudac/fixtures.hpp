#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/formats.hpp"
#include "src/percudac/data.hpp"
#include "src/support/diagnostic.hpp"
#include "tests/common/environment.hpp"

namespace percuda::cli {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::Not;
using ::testing::StartsWith;

// A value in brief: "5", "f [1,2]" for a typed array, "untyped q [1,2]" for an untyped one and its storage.
std::string describe(const Argument& argument);
// The bytes of a file with this extension that holds the value.
std::string encode(const Argument& array, std::string_view extension);
// The rendered error that the work throws, or "no error".
std::string error_from(const std::function<void()>& work);

struct Finished {
  int status = -1;  // 128 and more for a signal.
  std::string out;
  std::string err;
};

// Gives each test an empty folder.
class InFolder : public ::testing::Test {
 protected:
  InFolder() { std::filesystem::create_directory(path("")); }

  std::string path(std::string_view name) const { return scratch_.path() + "/files/" + std::string(name); }
  void put(std::string_view name, std::string_view contents) const;
  std::string contents(std::string_view name) const { return read_file(path(name)); }
  // All of them, hidden ones too, in order.
  std::vector<std::string> files() const;

  // Runs a shell command in the folder, where `percudac` and $PERCUDAC are the program under test, and
  // $SOURCE is the project.
  Finished shell(std::string_view command) const;
  // Writes k.pl. The code starts on line 3.
  void put_kernel(std::string_view code) const;

  // The command must end with the status, print nothing but one error, and leave the files as they are.
  std::string error_of(std::string_view command, int status) const;
  // The command must succeed in silence on standard error.
  std::string output_of(std::string_view command) const;

 private:
  tests::ScratchFolder scratch_;
};

inline constexpr std::string_view scale_kernel = R"(sub scale :Kernel(size => 'in') ($in, $out, $factor) {
    $out->[$x] = $in->[$x] * $factor;
})";

}  // namespace percuda::cli
