#pragma once

#include <optional>

#include "src/lower/context.hpp"

namespace percuda::core {

// Works on a list that is in pieces: holds it, counts it and writes it out.
class PieceLists {
 public:
  explicit PieceLists(Lowering& all);

  void settle(Pieces& pieces);
  void keep_values(Pieces& pieces);
  std::optional<Values> counted(const Pieces& pieces);
  Values expand(const Pieces& pieces);
  std::int64_t known_count(const ExprPtr& count);
  ExprPtr count_of(const Pieces& pieces, Span span);
  Values take_leading(Pieces& pieces, std::size_t count, bool keeps_rest, Span span);

 private:
  ExprPtr freeze(const ExprPtr& value);

  Kernel& kernel_;
  Builder& builder_;
  Containers& containers_;
};

}  // namespace percuda::core
