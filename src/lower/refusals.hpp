#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "src/lower/context.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {

// Goes on past Perl that is outside the subset, so that all such places are listed at once.
class Refusals {
 public:
  explicit Refusals(Lowering& all);

  void noting_refusals(const ast::Stmt& stmt, const std::function<void()>& build);
  void raise_refusals();
  [[nodiscard]] Restore<int> one_level_deeper(Span span);
  // The first refusal that `build` meets, which is then not raised with the others.
  std::optional<Diagnostic> set_aside(const std::function<void()>& build);

 private:
  std::optional<Diagnostic> refusal_of(const std::function<void()>& build);

  Builder& builder_;
  Frames& frames_;

  std::vector<Diagnostic> refusals_;
  int levels_ = 0;
};

}  // namespace percuda::core
