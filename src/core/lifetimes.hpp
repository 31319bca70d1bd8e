#pragma once

#include <unordered_map>
#include <vector>

#include "src/core/core.hpp"

namespace percuda::core {

// Where each variable may still be read: from its first mention to its last, and through any loop that
// it is carried into.
class Lifetimes {
 public:
  explicit Lifetimes(const Kernel& kernel);
  Lifetimes(const Kernel& kernel, const Sub& sub);

  bool lives_into(const Stmt& stmt, VariableId variable) const;
  bool lives_past(const Stmt& stmt, VariableId variable) const;

 private:
  // Statements are numbered in the order of the text.
  struct Stretch {
    int first = -1;
    int last = -1;
  };

  void mention(VariableId variable);
  void end_loop(const Stmt& loop, int start);
  void visit(const Block& block);

  int now_ = 0;
  std::vector<Stretch> variables_;
  std::unordered_map<const Stmt*, Stretch> statements_;
};

}  // namespace percuda::core
