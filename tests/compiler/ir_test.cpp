#include <gtest/gtest.h>

#include "src/ir/make.hpp"
#include "src/ir/print.hpp"
#include "src/ir/verify.hpp"
#include "tests/common/errors.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using ir::Op;
using ir::Primitive;

constexpr ir::VariableId input_n{0};
constexpr ir::VariableId counter_i{1};
constexpr ir::VariableId fraction_v{2};
constexpr ir::VariableId old_element{3};
constexpr ir::LabelId exit_label{7};

// The parts that the trees below are made of.
struct Parts {
  ir::Kernel kernel{
      .name = "k",
      .variables = {{"n", Primitive::I64},
                    {"i", Primitive::I64},
                    {"v", Primitive::F64},
                    {"", Primitive::F64}},
      .arrays = {{.name = "$in", .role = ir::Array::Role::Argument, .storage = Storage::U8, .rank = 2},
                 {.name = "$out",
                  .role = ir::Array::Role::Argument,
                  .storage = Storage::F64,
                  .rank = 1,
                  .written = true}},
      .inputs = {{input_n, ir::Input::From::Argument, 2, {0, 9}}},
      .extents = {0, 99}};
  ir::ExprPtr n = ir::read(kernel, input_n);
  ir::ExprPtr i = ir::read(kernel, counter_i);
  ir::ExprPtr v = ir::read(kernel, fraction_v);
  ir::ExprPtr in = ir::whole_array(kernel, ir::ArrayId{0});
  ir::ExprPtr out = ir::whole_array(kernel, ir::ArrayId{1});
  ir::ExprPtr row = ir::apply(Op::Row, {in, i});
  ir::ExprPtr byte = ir::apply(Op::Load, {row, n});
  ir::ExprPtr test = ir::apply(Op::Less, {i, n});
  std::shared_ptr<const ir::Fault> fault =
      std::make_shared<const ir::Fault>(ir::Fault{{}, Code::Died, {"no"}});
};

ir::Stmt statement(decltype(ir::Stmt::node) node) { return {{}, std::move(node)}; }

TEST(Ir, PrintsEachKindOfStatement) {
  Parts parts;
  const ir::ExprPtr sum = ir::apply(Op::Add, {ir::read(parts.kernel, old_element), parts.v});
  const ir::Block trip{
      statement(ir::Check{ir::apply(Op::InBounds, {parts.i, parts.n}), parts.fault}),
      statement(ir::Assign{fraction_v, ir::convert(Primitive::F64, parts.byte)}),
      statement(ir::If{
          parts.test,
          {statement(ir::Store{parts.out, parts.i, ir::constant(Primitive::F64, Number::fraction(0.5))})},
          {statement(ir::Update{Combiner::Sum, parts.out, parts.n, parts.v, old_element, {}, sum})}})};
  parts.kernel.body = {
      statement(ir::Parallel{{{counter_i, parts.n}}, trip}),
      statement(ir::For{counter_i, ir::integer(Primitive::I64, -1), parts.n, {}}),
      statement(ir::Region{exit_label, {statement(ir::Loop{{statement(ir::Leave{exit_label})}})}})};
  ir::verify(parts.kernel, "the test");
  EXPECT_EQ(to_string(parts.kernel), R"(kernel k
  argument $in#0: C[rank 2]
  argument $out#1: d[rank 1], written, unproved
  input n%0: i64 in 0..9
  parallel (i%1: i64 below n%0)
    check in_bounds(i%1, n%0) else line 0
    v%2: f64 = f64(load(row($in#0, i%1), n%0))
    if less(i%1, n%0)
      store($out#1, i%1, 0.5)
    else
      update sum %3: f64 = load($out#1, n%0)
        yield add(%3, v%2)
  for i%1: i64 from -1 below n%0
  region 7
    loop
      leave 7
)");
}

TEST(Ir, VerifierNamesTheStageThatBrokeATree) {
  Parts parts;
  const auto assign = [](const ir::ExprPtr& value) { return statement(ir::Assign{fraction_v, value}); };
  const auto fraction = [](Op op, std::vector<ir::ExprPtr> operands) {
    return ir::make({}, Primitive::F64, op, std::move(operands));
  };
  const std::vector<std::pair<std::string, ir::Stmt>> broken{
      {"operands of two types", assign(fraction(Op::Add, {parts.v, parts.n}))},
      {"an operand too few", assign(fraction(Op::Add, {parts.v}))},
      {"bits of fractions", assign(fraction(Op::BitAnd, {parts.v, parts.v}))},
      {"a load of the wrong type", assign(fraction(Op::Load, {parts.row, parts.n}))},
      {"a fraction as an index", assign(fraction(Op::Load, {parts.out, parts.v}))},
      {"a choice on a number", assign(fraction(Op::Select, {parts.n, parts.v, parts.v}))},
      {"a read of the wrong type", assign(ir::make({}, Primitive::F64, ir::Read{input_n}))},
      {"a value of the wrong type", assign(parts.n)},
      {"a range past its type",
       statement(ir::Assign{counter_i, ir::with_range(parts.n, {0, greatest_integer})})},
      {"an input that changes", statement(ir::Assign{input_n, parts.i})},
      {"a counter that changes",
       statement(ir::For{counter_i, parts.n, parts.n, {statement(ir::Assign{counter_i, parts.n})}})},
      {"a bound of the wrong type", statement(ir::For{counter_i, parts.n, parts.byte, {}})},
      {"a store to an array that is not written", statement(ir::Store{parts.row, parts.n, parts.byte})},
      {"a store of the wrong type", statement(ir::Store{parts.out, parts.n, parts.n})},
      {"a branch on a number", statement(ir::If{parts.n})},
      {"a value with no place in the message", statement(ir::Check{parts.test, parts.fault, {parts.n}})},
      {"a jump with no region", statement(ir::Leave{exit_label})},
  };
  for (const auto& [fault, stmt] : broken) {
    parts.kernel.body = {stmt};
    EXPECT_TRUE(fails_with(Code::Internal, "after some_pass", [&] { ir::verify(parts.kernel, "some_pass"); }))
        << fault;
  }
}

TEST(Ir, InterpreterCatchesAnAccessThatLostItsCheck) {
  for (const char* body : {"$out->[$x] = 1 + $in->[0][$x];", "$out->[$x] = 1 + $in->[$x][0];"}) {
    const Trial trial(kernel_file("size => 'out'", "$in, $out", body), "in:d=zeros:2x2 out:d=zeros:3");
    ir::Kernel unchecked = trial.typed();
    ir::rewrite_statements(unchecked.body, [](ir::Stmt stmt, ir::Block& block) {
      if (!stmt.as<ir::Check>()) block.push_back(std::move(stmt));
    });
    const std::string outcome = trial.outcome(unchecked);
    EXPECT_TRUE(outcome.starts_with("k.pl:3:18: error: internal error: this access is out of bounds"))
        << outcome;
  }
}

}  // namespace
}  // namespace percuda::tests
