#pragma once

#include "src/core/literals.hpp"
#include "src/core/records.hpp"
#include "src/specialise/aliases.hpp"
#include "src/specialise/blocks.hpp"
#include "src/specialise/cells.hpp"
#include "src/specialise/coercions.hpp"
#include "src/specialise/edits.hpp"
#include "src/specialise/elements.hpp"
#include "src/specialise/inputs.hpp"
#include "src/specialise/lists.hpp"
#include "src/specialise/loops.hpp"
#include "src/specialise/memory_kinds.hpp"
#include "src/specialise/messages.hpp"
#include "src/specialise/new_strings.hpp"
#include "src/specialise/records.hpp"
#include "src/specialise/representations.hpp"
#include "src/specialise/statements.hpp"
#include "src/specialise/subs.hpp"
#include "src/specialise/text_operators.hpp"
#include "src/specialise/values.hpp"
#include "src/specialise/variables.hpp"

namespace percuda::specialise {

// The parts that type one kernel for one signature. Each takes from here only references to those that it
// uses, and its own state is private.
struct Typing {
  const core::Kernel& source;
  const Signature& signature;
  bool keeps_false;

  ir::Kernel kernel;
  Writer writer{kernel};
  Arithmetic arithmetic{writer, signature};
  ArrayTable arrays{source, kernel, signature.precision};
  ListTable lists{source, kernel, signature.shapes, arithmetic.fraction_sort()};
  Strings strings{source, signature, writer, arithmetic, arrays, keeps_false};
  Effects effects{lists};

  Representations representations{*this};
  Variables variables{*this};
  Inputs inputs{*this};
  StatementTyping statements{*this};
  CountedLoops loops{*this};
  MessageTyping messages{*this};
  NewStringTyping new_strings{*this};
  TextOperators text_operators{*this};
  BlockTyping blocks{*this};
  MemoryKinds memory_kinds{*this};
  SubTyping subs{*this};
  ValueTyping values{*this};
  Coercions coercions{*this};
  ElementTyping elements{*this};
  ListTyping items{*this};
  AliasGuards aliases{*this};
  CellTyping cells{*this};
  RecordTyping records{*this};
  EditTyping edits{*this};
};

}  // namespace percuda::specialise
