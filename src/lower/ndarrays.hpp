#pragma once

#include <optional>
#include <string>

#include "src/lower/context.hpp"
#include "src/lower/results.hpp"

namespace percuda::core {

// Lowers the methods of PDL that are only loads, stores and extents. An ndarray arrives as a typed array,
// with its dimensions in the other order.
class Ndarrays {
 public:
  explicit Ndarrays(Lowering& all);

  // Nothing unless it is one of those. The arguments are settled, and start with the invocant.
  std::optional<Arm> method(const std::string& name, const ExprPtr& array, const Pieces& arguments,
                            Context context);

 private:
  Pieces dimensions(const ExprPtr& array);

  Builder& builder_;
  Containers& containers_;
  Exceptions& exceptions_;
};

}  // namespace percuda::core
