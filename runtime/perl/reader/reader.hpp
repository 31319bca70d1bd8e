#pragma once

// The parts of the reader, one group of functions to a file, and what they share.

#include "runtime/perl/reader/constructs.hpp"
#include "runtime/perl/reader/names.hpp"
#include "runtime/perl/reader/pragmas.hpp"
#include "src/syntax/listing.hpp"

namespace percuda::perl::reader {

using ast::ExprPtr;
using Exprs = std::vector<ExprPtr>;
using StmtNode = decltype(ast::Stmt::node);

struct Reader {
  Reading& reading;
  Names names;
  const COP* statement = nullptr;  // The last that has begun.
  Pragmas pragmas;                 // As the tree has them so far.
  int first_line = INT32_MAX;      // The least within the statement that is being read.
  int depth = 0;
  PADOFFSET once_flag = 0;       // Inside the initialiser of a `state` variable.
  bool has_outer_topic = false;  // `$_` is an outer variable here, as nothing in the code has set it.
  bool uses_frame = false;       // The current sub has had `return`, `wantarray`, or a hidden use of its @_.
  bool names_arguments = false;  // It has named @_, which a block of List::Util's shares.
  bool may_call_perl = false;
};

template <class Node>
ExprPtr node(Node content) {
  return std::make_shared<ast::Expr>(ast::Expr{{}, std::move(content)});
}

inline ExprPtr integer_node(Int128 value) {
  if (value >= 0 || value == least_integer) return node(ast::NumberLiteral{Number::integer(value)});
  return node(ast::Unary{ast::UnaryOp::Negate, integer_node(-value)});
}
inline ExprPtr text_node(std::string text) { return node(ast::StringLiteral{{std::move(text)}}); }
inline ExprPtr call_node(std::string name, Exprs arguments = {}) {
  return node(ast::Call{.name = std::move(name), .arguments = std::move(arguments)});
}
inline ExprPtr assignment_node(ExprPtr target, ExprPtr value) {
  return node(ast::Assignment{std::nullopt, std::move(target), std::move(value)});
}
inline ExprPtr one_or_list(Exprs items) {
  return items.size() == 1 ? items[0] : node(ast::List{std::move(items)});
}
inline ExprPtr refused(unsupported::Construct construct) {
  return node(ast::Unsupported{std::string(construct.name), std::string(construct.way_round)});
}
inline ast::Block block_of(int line, StmtNode only) {
  return {.statements = {{.span = syntax::on_line(line), .node = std::move(only)}}};
}
inline int line_at(const Reader& reader) {
  return reader.statement ? static_cast<int>(CopLINE(reader.statement)) : 0;
}

// expressions.cpp
ExprPtr read_expression(Reader& reader, const OP* op);
// As a part of a list. If perl has given it scalar context even so, as a prototype does, it says that.
ExprPtr read_item(Reader& reader, const OP* op);
Exprs read_items(Reader& reader, std::span<const OP* const> ops);
// The two arms of a `?:` or an `if`. Perl may have dropped an empty one, which is then null.
std::array<const OP*, 2> arms_of(const OP* choice);

// operators.cpp. Null if the op is no operator.
ExprPtr read_operator(Reader& reader, const OP* op);

// assignments.cpp. Null if the op is no assignment.
ExprPtr read_assignment(Reader& reader, const OP* op);
// What an op that stores its own result in a `my` variable assigns to, or null.
ExprPtr read_own_target(Reader& reader, const OP* op);
// Several declarations as one, or else a list.
ExprPtr as_targets(Exprs items);

// variables.cpp. Null if the op is no variable, dereference or subscript.
ExprPtr read_access(Reader& reader, const OP* op);
ExprPtr lexical_variable(Reader& reader, PADOFFSET index);
// The same, or its declaration if the op has `my` or `state`.
ExprPtr pad_variable(Reader& reader, const OP* op, PADOFFSET index);
ExprPtr package_variable(Reader& reader, char sigil, SV* glob);
// What is dereferenced, without the braces around it.
ExprPtr read_reference(Reader& reader, const OP* op);
// For `local` in front of an op that can have it.
ExprPtr localised_if_marked(const OP* op, ExprPtr target);
// An element, an entry or a slice, even where `exists` or `delete` has made a null of its op.
ExprPtr read_subscript(Reader& reader, const OP* op);

// multideref.cpp
ExprPtr read_multideref(Reader& reader, const OP* op);

// constants.cpp
ExprPtr read_constant(Reader& reader, SV* value);
// A constant list, or a range that perl has written out.
ExprPtr read_constant_list(Reader& reader, AV* values, unsigned context);

// strings.cpp. Null if the op is none that joins, splits or counts.
ExprPtr read_string_op(Reader& reader, const OP* op);
ExprPtr read_transliteration(const OP* op, ExprPtr target);

// patterns.cpp. These give null unless the op or the variable is for perl to run, and compiled code may call
// it.
ExprPtr read_pattern_op(Reader& reader, const OP* op);
ExprPtr read_split_by_pattern(Reader& reader, const OP* op);
ExprPtr group_variable(const Reader& reader, std::string_view name);

// functions.cpp. Null if the op is none of perl's functions that the compiler knows.
ExprPtr read_function(Reader& reader, const OP* op);
bool is_function_name(std::string_view name);

// calls.cpp
ExprPtr read_call(Reader& reader, const OP* op);
ExprPtr read_reference_to(Reader& reader, const OP* op);
// A call with no arguments of what `sort` names.
ExprPtr read_comparator(Reader& reader, const OP* op);
// `my @v :Shared(...)`, or null if the list is something else.
ExprPtr read_attributed(Reader& reader, const OP* list);

// refusals.cpp
ExprPtr refuse_op(const OP* op);

// statements.cpp
ast::Block read_block(Reader& reader, const OP* op);
ast::Block read_statements(Reader& reader, const Ops& ops);
// The ops of a block's statements, in order.
Ops sequence_in(const OP* op);

// loops.cpp
// `items` takes the place of the list of a foreach, unless it is null.
StmtNode read_loop(Reader& reader, const OP* leave, ExprPtr items = nullptr);
// As in `... while ...`.
bool is_modifier_loop(const OP* op);
ast::While read_modifier_loop(Reader& reader, const OP* op);

// subs.cpp
// Takes the place and the pragmas of the whole reading from its first statement.
void begin_at(Reader& reader, const COP* start);
ast::SubPtr read_inner_sub(Reader& reader, CV* code, std::string name);

}  // namespace percuda::perl::reader
