#pragma once

// What the parts of typing hand to each other.

#include <map>
#include <utility>

#include "src/specialise/arithmetic.hpp"
#include "src/specialise/array_table.hpp"
#include "src/specialise/effects.hpp"
#include "src/specialise/list_table.hpp"
#include "src/specialise/strings.hpp"

namespace percuda::specialise {

using Kinds = std::map<core::VariableId, Kind>;
enum class Side { Into, Past };
// A point where paths meet: the head of a loop, or the end of a statement.
using Meeting = std::pair<const core::Stmt*, Side>;

// An element or a row, not yet known to exist.
struct Place {
  Value array;
  ir::ExprPtr index;
  ir::ExprPtr length;
  ListTable::Field field;
  ir::ExprPtr key;  // Boxed, if it is a computed one of a plain kernel's hash. The index is then a variable.
};

// Whether a row that is undef is filled in, or is an error because the element's value is needed.
enum class IfMissing { Make, Fail };

// The values of some nodes, as of the old value and the operand inside an update.
using Substitutes = std::map<const core::Expr*, Value>;

struct Typing;
class AliasGuards;
class BlockTyping;
class CellTyping;
class Coercions;
class CountedLoops;
class EditTyping;
class ElementTyping;
class Inputs;
class ListTyping;
class MemoryKinds;
class MessageTyping;
class NewStringTyping;
class RecordTyping;
class Representations;
class StatementTyping;
class SubTyping;
class TextOperators;
class ValueTyping;
class Variables;

}  // namespace percuda::specialise
