#pragma once

#include <optional>

#include "src/specialise/context.hpp"

namespace percuda::specialise {

// How a value of each kind is held in typed variables.
class Representations {
 public:
  explicit Representations(Typing& all);

  bool is_one_whole_array(const Kind& kind) const;
  std::optional<ir::Type> type_of(const Kind& kind, Span span);
  void refuse_mixed(const Kind& kind, Span span);
  Value widen(const Value& value, const Kind& kind, Span span);

 private:
  ir::Kernel& kernel_;
  Arithmetic& arithmetic_;
  ArrayTable& arrays_;
  Strings& strings_;
};

}  // namespace percuda::specialise
