#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/runner/binding.hpp"
#include "src/ir/walk.hpp"
#include "src/passes/pipeline.hpp"

namespace percuda::tests {

// A file with one kernel, `k`, whose body starts on line 3. It imports `max`, `min` and `sum`.
std::string kernel_file(std::string_view options, std::string_view parameters, std::string_view body);

// From words as `percudac` takes them, in parameter order: "in:f=[1,2] n=3".
std::vector<runtime::Argument> arguments_from(std::string_view words);
// A kernel file under tests/, and the words of each of its `# args:` lines.
struct KernelFile {
  explicit KernelFile(const std::string& path);

  std::string text;
  std::vector<std::string> calls;
};

// As JSON.
std::string text_of(const runtime::Argument& argument);

// One call of a kernel, with the tree at each stage that the gpu engine takes it through.
class Trial {
 public:
  Trial(std::string text, std::string_view words, const Settings& settings = {});

  const ir::Kernel& typed() const { return typed_; }
  const ir::CallShape& shape() const { return call_.shape; }
  ir::Plan plan() const { return ir::make_plan(typed_); }
  // Which of a plan's preconditions this call meets.
  std::vector<bool> holding(const ir::Plan& plan) const;
  ir::Kernel optimised() const;

  // Interprets one of the trees on fresh arguments, and checks on the way that each assignment is within its
  // range. Gives "NAME=JSON " for each array that is written, or else the error as a user sees it.
  std::string outcome(ir::Kernel tree) const;
  // The same for any other way to run the tree.
  std::string outcome(const ir::Kernel& tree, const std::function<void(const runtime::Call&)>& run) const;

 private:
  Program program_;
  std::string words_;
  std::vector<runtime::Argument> arguments_;
  runtime::Binding binding_;
  ir::Kernel typed_;
  runtime::Call call_;
};

// What the action throws, as "LINE:COLUMN: message". Empty if it throws nothing.
std::string error_of(const std::function<void()>& action);

// The statements of this kind, and the operations, at any depth.
template <class Node>
int count_statements(const ir::Kernel& kernel) {
  int count = 0;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) { count += stmt.as<Node>() ? 1 : 0; });
  return count;
}
int count_operations(const ir::Kernel& kernel, ir::Op op);

}  // namespace percuda::tests
