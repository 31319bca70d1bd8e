#pragma once

namespace percuda {

// Updates of one element by the same combiner give the same result in any order.
enum class Combiner { Sum, Product, Least, Greatest, BitAnd, BitOr, BitXor };

}  // namespace percuda
