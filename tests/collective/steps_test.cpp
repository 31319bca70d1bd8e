#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "runtime/cuda/compile.hpp"
#include "runtime/runner/specialisation.hpp"
#include "src/emit/collective_printer.hpp"
#include "src/ir/make.hpp"
#include "src/schedule/collective_plan.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/common/nvrtc.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::collective {
namespace {

// A kernel of serial code, in which the loops over `$cell` are to be nests.
struct Stepping {
  std::string parameters;
  std::string body;
  std::string words;
  std::size_t barriers;  // Before and after nests, with those that store the scalars at the end.
};

const std::vector<Stepping>& steppings() {
  static const std::vector<Stepping> all{
      {"$v, $w, $n",
       "for (1 .. $n) { for my $cell (0 .. $#$v) { $v->[$cell] += $cell % 3 }"
       "  for my $cell (0 .. $#$v) { $w->[$cell] = $v->[$cell] - $w->[$cell] } }",
       "v:q=iota:5003 w:q=zeros:5003 n=21", 0},
      {"$v, $n",
       "for (1 .. $n) { for my $cell (0 .. $#$v - 1) { $v->[$cell + 1] += 1 } for my $cell (0 .. $#$v - 1) { "
       "$v->[$cell] *= -1 } }",
       "v:d=iota:3001 n=9", 2},
      {"$u, $v, $change, $rounds",
       "while ($change->[0] > 40) { $change->[0] = 0;"
       "  for my $cell (0 .. $#$u - 2) { $v->[$cell + 1] = ($u->[$cell] + $u->[$cell + 2]) / 2.5;"
       "    $change->[0] = max($change->[0], abs($v->[$cell + 1] - $u->[$cell + 1])) }"
       "  ($u, $v) = ($v, $u); $rounds->[0]++ }",
       "u:d=iota:7001 v:d=iota:7001 change:d=[99] rounds:q=[0]", 3},
      {"$v, $sum, $n",
       "for my $step (0 .. $n) { $sum->[0] = 0.5; for my $cell (0 .. $#$v - $step) { $sum->[0] += "
       "$v->[$cell] }"
       "  my $first = $v->[$step]; $v->[-1] = $sum->[0] % 64;"
       "  for my $cell (0 .. $#$v) { $v->[$cell] = ($v->[$cell] + $first + $sum->[0]) % 1000 / 4 } }",
       "v:d=iota:4099 sum:d=[0] n=6", 7},
  };
  return all;
}

std::string file_of(const Stepping& stepping) {
  return tests::kernel_file("size => [1]", stepping.parameters, stepping.body);
}

ir::Kernel with_nests(ir::Kernel kernel) {
  kernel.body = ir::Block(kernel.body[0].as<ir::Parallel>()->body);
  std::erase_if(kernel.inputs,
                [](const ir::Input& input) { return input.from == ir::Input::From::GridExtent; });
  ir::for_each_stmt(kernel.body, [&](ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::For>();
    if (loop && kernel[loop->counter].name == "cell")
      stmt.node = ir::Parallel{{{loop->counter, loop->end}}, loop->body};
  });
  return kernel;
}

// It points into the trial's source.
schedule::CollectivePlan plan_of(const tests::Trial& trial) {
  const ir::Plan plan = ir::make_plan(with_nests(trial.typed()));
  return schedule::plan_collective(
             ir::make_variant(plan, std::vector(plan.preconditions.margins.size(), false)))
      .value();
}

// As Trial::outcome gives it.
std::string outcome_on(devices::Device& device, const Stepping& stepping,
                       std::optional<double> timeout = {}) {
  const Program program("k.pl", file_of(stepping), "", {});
  std::vector<runtime::Argument> arguments = tests::arguments_from(stepping.words);
  runtime::Binding binding(program, arguments, {});
  runtime::Specialisation typed(binding.signature(), with_nests(binding.specialise()));
  const runtime::Call call = binding.call_for(typed.kernel());
  const runtime::CompiledGrid& kernel = typed.for_gpu(device, call, timeout.has_value());
  std::string text = tests::error_of([&] {
    kernel.run(call, devices::Stream::Default, {nullptr, timeout}, nullptr);
  });
  if (!text.empty()) return text;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const Parameter& parameter = program.parameters()[at];
    if (parameter.written) text += parameter.name + "=" + tests::text_of(arguments[at]) + " ";
  }
  return text;
}

TEST(Steps, HaveBarriersOnlyWhereThreadsShareElements) {
  for (const Stepping& stepping : steppings()) {
    const schedule::Barriers barriers = plan_of({file_of(stepping), stepping.words}).barriers;
    EXPECT_EQ(barriers.before.size() + barriers.after.size(), stepping.barriers) << stepping.body;
  }
}

TEST(Steps, CompileWithoutAGpu) {
  if (const auto reason = tests::why_no_nvrtc()) GTEST_SKIP() << *reason;
  for (const Stepping& stepping : steppings()) {
    const tests::Trial trial(file_of(stepping), stepping.words);
    EXPECT_FALSE(cuda::compile(emit::emit_collective(plan_of(trial), true).text, {}).empty());
  }
}

TEST(Steps, GiveWhatTheSerialLoopsGive) {
  devices::Device* const device = gpu_or_skip();
  if (!device) return;
  for (const Stepping& stepping : steppings()) {
    const tests::Trial trial(file_of(stepping), stepping.words);
    EXPECT_TRUE(outcome_on(*device, stepping) == trial.outcome(trial.typed())) << stepping.body;
  }
}

TEST(Steps, KeepTheOrderOfSumsAndOfExtremes) {
  devices::Device* const device = gpu_or_skip();
  if (!device) return;
  for (const std::string cell : {
           "$t->[0] += $v->[$cell] / 7; $t->[0] -= 0.1 if $cell % 3; $t->[1] *= 1 + 1e-7; $count->[0]++",
           "$t->[$step] += 1 / ($v->[$cell] + 1)",
           "$t->[ $cell % 3 ] += $v->[$cell] / 7",
           "$t->[0] = max($t->[0], $cell == 77 ? 9**9**9 - 9**9**9 : -$v->[$cell])",
       }) {
    for (const std::string words :
         {"v:d=iota:301 t:d=[0.1,1,0] count:q=[0]", "v:d=iota:70001 t:f=[0.1,1,0] count:q=[0]"}) {
      const Stepping stepping{"$v, $t, $count",
                              "for my $step (0 .. 2) { for my $cell (0 .. $#$v) { " + cell +
                                  "; $v->[$cell] += 0.3 } $t->[2] = $t->[0] / 2 }",
                              words};
      const tests::Trial trial(file_of(stepping), words);
      EXPECT_TRUE(outcome_on(*device, stepping) == trial.outcome(trial.typed())) << cell << " with " << words;
    }
  }
}

TEST(Steps, ReportTheFirstErrorInPerlsOrder) {
  devices::Device* const device = gpu_or_skip();
  if (!device) return;
  for (const std::string index : {"$cell", "-1 - $cell"}) {
    const auto error_with = [&](const std::string& last_step) {
      const std::string body = fmt::format(
          R"(for my $step (0 .. 1e9) {{ die "step $step" if $step == {};
               for my $cell (0 .. $#$v) {{ $v->[{}]++; die "cell $cell at $step" if $cell + 1000 * $step > 12_345 }} }})",
          last_step, index);
      return outcome_on(*device, {"$v", body, "v:q=zeros:9001"});
    };
    EXPECT_THAT(error_with("5"), testing::HasSubstr("cell 8346 at 4"));
    EXPECT_THAT(error_with("-1"), testing::HasSubstr("cell 8346 at 4"));
    EXPECT_THAT(error_with("4"), testing::HasSubstr("step 4"));
  }
}

TEST(Steps, CanBeStopped) {
  devices::Device* const device = gpu_or_skip();
  if (!device) return;
  for (const std::string cell :
       {"$v->[$cell] *= -1", "$v->[-1 - $cell] *= -1", "1 while $v->[$cell] == 7000"}) {
    const Stepping endless{"$v", "while (1) { for my $cell (0 .. $#$v) { " + cell + " } }", "v:d=iota:9001"};
    EXPECT_THAT(outcome_on(*device, endless, 0.05), testing::HasSubstr("timeout")) << cell;
  }
}

}  // namespace
}  // namespace percuda::collective
