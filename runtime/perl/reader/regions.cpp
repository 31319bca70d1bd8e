// One loop as a sub of its own.

#include "runtime/perl/reader/reader.hpp"

namespace percuda::perl::reader {
namespace {

const COP* statement_of(const OP* op) {
  for (const OP* parent = nullptr; (parent = op_parent(const_cast<OP*>(op))) != nullptr; op = parent) {
    const COP* last = nullptr;
    for (const OP* kid = cUNOPx(parent)->op_first; kid != op; kid = OpSIBLING(kid)) {
      if (as_statement_start(kid)) last = as_statement_start(kid);
    }
    if (last) return last;
  }
  return nullptr;
}

// The parameters that say what is left of a foreach. No variable of the program has such a name.
constexpr const char* first_name = "$loop::first";
constexpr const char* last_name = "$loop::last";
constexpr const char* array_name = "$loop::array";

ExprPtr variable_node(const char* name) { return node(ast::Variable{name}); }
ExprPtr array_node() { return node(ast::ArrayDeref{variable_node(array_name)}); }

bool is_of_array(LoopStart start) { return start == LoopStart::Array || start == LoopStart::ArrayReversed; }

ExprPtr rest_of_items(LoopStart start) {
  if (start == LoopStart::Items) return variable_node("@_");
  ExprPtr items =
      node(ast::Binary{ast::BinaryOp::Range, variable_node(first_name), variable_node(last_name)});
  if (is_of_array(start)) items = node(ast::Slice{array_node(), items});
  return start == LoopStart::RangeReversed || start == LoopStart::ArrayReversed
             ? call_node("reverse", {items})
             : items;
}

// A slice does not follow its array as that grows, and perl's loop does.
ast::Stmt guard_on_length(int line) {
  ExprPtr has_grown =
      node(ast::Binary{ast::BinaryOp::Greater, node(ast::LastIndex{array_node()}), variable_node(last_name)});
  ExprPtr giving_up = call_node("die", {text_node("the array has grown under its loop\n")});
  return {.span = syntax::on_line(line),
          .node = ast::ExprStmt{node(ast::Binary{ast::BinaryOp::And, has_grown, giving_up})}};
}

}  // namespace

Reading read_loop(CV* code, const OP* leave, LoopStart start) {
  dTHX;
  Reading reading;
  Reader reader{.reading = reading,
                .names = {code, false, reading},
                .statement = statement_of(leave),
                .has_outer_topic = true};
  begin_at(reader, reader.statement ? reader.statement : PL_curcop);
  const int line = line_at(reader);
  const char* const label = CopLABEL(const_cast<COP*>(reader.statement));
  StmtNode loop = read_loop(reader, leave, start == LoopStart::Entry ? nullptr : rest_of_items(start));
  if (reader.uses_frame || reader.names_arguments) loop = ast::ExprStmt{refused(unsupported::frame_in_loop)};

  ast::Sub sub{.span = syntax::on_line(line), .body = block_of(line, std::move(loop))};
  sub.body.statements[0].label = label ? label : "";
  if (start != LoopStart::Items) sub.signature.emplace();
  if (start != LoopStart::Items && start != LoopStart::Entry)
    sub.signature = {{.name = first_name}, {.name = last_name}};
  if (is_of_array(start)) sub.signature->push_back({.name = array_name});
  if (start == LoopStart::Array) sub.body.statements.push_back(guard_on_length(line));
  sub.body.statements.push_back({.span = syntax::unwritten, .node = ast::ExprStmt{node(ast::Return{})}});
  reading.sub.tree = std::make_shared<ast::Sub>(std::move(sub));
  return reading;
}

}  // namespace percuda::perl::reader
