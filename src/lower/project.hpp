#pragma once

#include <deque>
#include <optional>
#include <string>

#include "src/lower/project_options.hpp"
#include "src/syntax/ast.hpp"

namespace percuda {

// The texts and trees of a kernel's file and of its modules. A compiled kernel points into them.
class Project {
 public:
  explicit Project(ProjectOptions options) : options_(std::move(options)) {}

  const ProjectOptions& options() const { return options_; }
  const ast::Block& parse(std::string name, std::string text, int first_line = 1);
  const ast::Sub& keep(ast::Sub sub) { return subs_.emplace_back(std::move(sub)); }

  // Follows `use lib`, as far as its folders can be told without running anything.
  void add_folders(const ast::Use& lib);
  // The file of `use` or `require`, such as "My/Module.pm". Null if it is in none of the folders.
  const ast::Block* load(const std::string& path);

 private:
  ProjectOptions options_;
  std::deque<Source> sources_;
  std::deque<ast::Block> trees_;
  std::deque<ast::Sub> subs_;
};

// "My/Module.pm" for "My::Module".
std::string path_of_module(std::string_view module);

// A path made of literals and the folder of its own file, as in "$FindBin::Bin/../lib".
std::optional<std::string> path_written_as(const ast::Expr& expr);

}  // namespace percuda
