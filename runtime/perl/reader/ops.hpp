#pragma once

// Walking perl's op tree. Its optimiser leaves most ops that it has no more use for in place, as nulls.

#include "runtime/perl/glue/perl_api.hpp"

namespace percuda::perl::reader {

using Ops = std::vector<const OP*>;

inline bool is(const OP* op, unsigned type) { return op->op_type == type; }
// Whether it is a null that had this type.
inline bool was(const OP* op, unsigned type) { return is(op, OP_NULL) && op->op_targ == type; }
inline bool has_flag(const OP* op, unsigned flag) { return (op->op_flags & flag) != 0; }
inline bool has_private(const OP* op, unsigned flag) { return (op->op_private & flag) != 0; }
inline unsigned context_of(const OP* op) { return op->op_flags & OPf_WANT; }

// The op as the start of a statement, or null. One that was optimised away still has its line and pragmas.
inline const COP* as_statement_start(const OP* op) {
  const bool is_start =
      is(op, OP_NEXTSTATE) || is(op, OP_DBSTATE) || was(op, OP_NEXTSTATE) || was(op, OP_DBSTATE);
  return is_start ? reinterpret_cast<const COP*>(op) : nullptr;
}

inline Ops kids_of(const OP* op) {
  Ops kids;
  if (!has_flag(op, OPf_KIDS)) return kids;
  for (const OP* kid = cUNOPx(op)->op_first; kid; kid = OpSIBLING(kid)) kids.push_back(kid);
  return kids;
}

// Whether it neither gives a value nor does anything that the source asked for.
inline bool is_idle(const OP* op) {
  if (is(op, OP_PUSHMARK) || is(op, OP_PADRANGE) || as_statement_start(op)) return true;
  return is(op, OP_NULL) && std::ranges::all_of(kids_of(op), is_idle);
}

inline Ops operands_of(const OP* op) {
  Ops operands = kids_of(op);
  std::erase_if(operands, is_idle);
  return operands;
}

// The op that a run of nulls stands for.
inline const OP* inside_nulls(const OP* op) {
  while (is(op, OP_NULL)) {
    const Ops operands = operands_of(op);
    if (operands.size() != 1) break;
    op = operands[0];
  }
  return op;
}

// The operands, with those of each list that perl has merged into this op's.
inline Ops flat_operands_of(const OP* op) {
  Ops flat;
  for (const OP* operand : operands_of(op)) {
    const bool is_comma = context_of(operand) == OPf_WANT_SCALAR && !is(op, OP_ENTERSUB);
    const bool is_merged = (was(operand, OP_LIST) && !is_comma) || was(operand, OP_REVERSE);
    const Ops inner = is_merged ? flat_operands_of(operand) : Ops{operand};
    flat.insert(flat.end(), inner.begin(), inner.end());
  }
  return flat;
}

inline bool is_block(const OP* op) { return is(op, OP_SCOPE) || is(op, OP_LEAVE); }

}  // namespace percuda::perl::reader
