#include "src/ir/routines.hpp"

namespace percuda::ir {

bool asks_runtime(Routine routine) {
  using enum Routine;
  return routine >= Pass && routine <= SortArray;
}

bool is_quick(Routine routine) {
  return only_fills_lists(routine) || routine == Routine::Pop || routine == Routine::Shift;
}

bool only_fills_lists(Routine routine) {
  using enum Routine;
  return routine == NewList || routine == Set || routine == Overwrite || routine == Reserve ||
         routine == Add || routine == Reach;
}

}  // namespace percuda::ir
