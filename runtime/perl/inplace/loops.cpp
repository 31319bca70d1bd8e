#include "runtime/perl/inplace/compiler.hpp"
#include "runtime/perl/inplace/hooks.hpp"

namespace percuda::perl::inplace {

OP* review_loop(pTHX) {
  compiler_of(aTHX)->loops().countdown_of(PL_op) = 1 << 14;
  return function_of(PL_op)(aTHX);
}

}  // namespace percuda::perl::inplace
