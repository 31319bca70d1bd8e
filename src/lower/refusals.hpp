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
  // Emits what `build` does, but each statement that is refused is so only if it is reached. False if all is.
  bool deferring(Span span, const std::function<void()>& build);

 private:
  bool is_cold_in_module(const ast::Stmt& stmt) const;
  std::optional<Diagnostic> refusal_of(const std::function<void()>& build);

  const std::optional<HostOffer>& offer_;
  Kernel& kernel_;
  Builder& builder_;
  Frames& frames_;

  std::vector<Diagnostic> refusals_;
  int levels_ = 0;
  bool is_deferring_ = false;
};

}  // namespace percuda::core
