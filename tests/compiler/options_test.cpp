#include <gtest/gtest.h>

#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

Program with_options(std::string_view options, const Settings& overrides = {}) {
  return {"k.pl", kernel_file(options, "$in, $out, $n", "$out->[$x] = $in->[$x];"), "", overrides};
}

TEST(Options, AreRead) {
  const Program program = with_options(
      "size => ['$n', 4], dim => 2, argument => [in => 'f16', n => 'Q'], retval => ['in', 'out'], engine => "
      "'interp',"
      "precision => 'single', fast => 1, parallel => 0, timeout => 2.5, device => 1");
  EXPECT_EQ(program.size(), (std::vector<SizeItem>{std::size_t{2}, std::int64_t{4}}));
  EXPECT_EQ(program.options().dim, 2);
  EXPECT_EQ(program.parameters()[0].declared_type, Storage::F16);
  EXPECT_EQ(program.parameters()[1].declared_type, std::nullopt);
  EXPECT_EQ(program.parameters()[2].declared_type, Storage::U64);
  EXPECT_EQ(program.returned(), (std::vector<std::size_t>{0, 1}));
  const Settings& settings = program.options().settings;
  EXPECT_EQ(settings.engine, Engine::Interp);
  EXPECT_EQ(settings.precision, Precision::Single);
  EXPECT_EQ(settings.fast, true);
  EXPECT_EQ(settings.parallel, false);
  EXPECT_EQ(settings.timeout_seconds, 2.5);
  EXPECT_EQ(settings.device, 1);
}

TEST(Options, GiveWayToTheCallerAndDefaultToWhatIsWritten) {
  const Program program = with_options("size => 'out', fast => 1, timeout => 3", {.fast = false});
  EXPECT_EQ(program.options().settings.fast, false);
  EXPECT_EQ(program.options().settings.timeout_seconds, 3);
  EXPECT_EQ(program.returned(), std::vector<std::size_t>{1});
}

// The options start in column 15.
TEST(Options, ThatAreWrongAreShownWhereTheyStand) {
  for (const auto& row : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"sise => 'out'", "2:15: unknown option 'sise'"},
           {"size", "2:15: options are pairs of a name and a value, as in size => 'out'"},
           {"size => 'output'", "2:23: k has no parameter 'output'"},
           {"size => 1.5",
            "2:23: the option 'size' takes parameters' names in quotes, and whole numbers, not '1.5'"},
           {"size => []", "2:23: the option 'size' takes one to three extents, not '[]'"},
           {"size => [1, 2, 3, 4]", "2:23: the option 'size' takes one to three extents, not '[1, 2, 3, 4]'"},
           {"dim => 4", "2:22: the option 'dim' takes 1, 2 or 3, not '4'"},
           {"argument => ['in']",
            "2:27: the option 'argument' takes pairs of a name and a type, not '['in']'"},
           {"argument => [in => 32]",
            "2:34: the option 'argument' takes one of the types c C s S i I l L q Q f d f16, not '32'"},
           {"size => 1, argument => [m => 'f']", "2:39: k has no parameter 'm'"},
           {"retval => 1", "2:25: the option 'retval' takes a parameter's name in quotes, not '1'"},
           {"engine => 1", "2:25: the option 'engine' takes auto, gpu, opencl, cpu, interp or perl, not '1'"},
           {"precision => 32", "2:28: the option 'precision' takes single or double, not '32'"},
           {"fast => 2", "2:23: the option 'fast' takes 0 or 1, not '2'"},
           {"timeout => 0", "2:26: the option 'timeout' takes a number of seconds above zero, not '0'"},
           {"device => -1", "2:25: the option 'device' takes a GPU's number, from 0, not '-1'"},
       }) {
    EXPECT_EQ(error_of([&] { with_options(row.first); }), row.second);
  }
}

}  // namespace
}  // namespace percuda::tests
