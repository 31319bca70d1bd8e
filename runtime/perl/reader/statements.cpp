#include "runtime/perl/reader/reader.hpp"
#include "src/support/restore.hpp"
#include "src/syntax/limits.hpp"

namespace percuda::perl::reader {
namespace {

StmtNode read_statement(Reader& reader, const OP* op);

// A block of an `if`, as against one after `do`.
bool is_arm(const OP* op) { return op && is_block(op); }

// An `elsif` has its line in front of its condition.
int line_of_branch(const Reader& reader, const OP* op) {
  const Ops kids = kids_of(inside_nulls(op));
  const Ops condition = kids.empty() ? Ops{} : kids_of(kids[0]);
  const COP* const start = condition.empty() ? nullptr : as_statement_start(condition[0]);
  return start ? static_cast<int>(CopLINE(start)) : line_at(reader);
}

ast::Block read_arm(Reader& reader, const OP* op) {
  if (!op || is_idle(op)) return {};
  if (is_block(op)) return read_block(reader, op);
  const int line = line_of_branch(reader, op);
  return block_of(line, read_statement(reader, op));
}

// Whether `TEST and THIS` reads better as a statement, and would be the same as one.
bool is_action(const OP* logical, const ast::Expr& expr) {
  const auto* assignment = expr.as<ast::Assignment>();
  if (expr.as<ast::Declaration>() || (assignment && assignment->target->as<ast::Declaration>())) return false;
  return context_of(logical) == OPf_WANT_VOID || assignment || expr.as<ast::Return>() ||
         expr.as<ast::LoopControl>();
}

StmtNode read_logical_statement(Reader& reader, const OP* op) {
  const Ops kids = kids_of(op);
  if (is_arm(kids[1]))
    return ast::If{.condition = read_expression(reader, kids[0]),
                   .negated = is(op, OP_OR),
                   .then = read_block(reader, kids[1])};
  const int line = line_at(reader);
  const std::size_t known = reader.names.mark();
  ExprPtr whole = read_expression(reader, op);
  const auto* parts = whole->as<ast::Binary>();
  if (!parts || reader.names.mark() != known || !is_action(op, *parts->right)) return ast::ExprStmt{whole};
  return ast::If{.condition = parts->left,
                 .negated = is(op, OP_OR),
                 .then = block_of(line, ast::ExprStmt{parts->right}),
                 .is_modifier = true};
}

StmtNode read_try(Reader& reader, const OP* op) {
  const Ops kids = kids_of(op);
  ast::Try attempt{.body = read_statements(reader, sequence_in(kids[1]))};
  attempt.variable = reader.names.declare(kids[2]->op_targ);
  attempt.handler = read_block(reader, kids_of(kids[2])[1]);
  return attempt;
}

StmtNode read_statement(Reader& reader, const OP* op) {
  if (reader.depth >= syntax::height_limit) return ast::ExprStmt{refused(unsupported::deep_nesting)};
  const Restore deeper(reader.depth, reader.depth + 1);
  const OP* const own = inside_nulls(op);
  if (is(own, OP_LEAVELOOP)) return read_loop(reader, own);
  if (is(own, OP_LEAVETRYCATCH)) return read_try(reader, own);
  if (is(own, OP_AND) || is(own, OP_OR)) return read_logical_statement(reader, own);
  if (is_modifier_loop(own)) return read_modifier_loop(reader, own);
  if (is(own, OP_COND_EXPR) && std::ranges::any_of(arms_of(own), is_arm)) {
    const auto [then, otherwise] = arms_of(own);
    return ast::If{.condition = read_expression(reader, kids_of(own)[0]),
                   .then = read_arm(reader, then),
                   .otherwise = read_arm(reader, otherwise)};
  }
  return ast::ExprStmt{read_expression(reader, op)};
}

// Reads the ops of one block in turn.
class BlockReader {
 public:
  explicit BlockReader(Reader& reader) : reader_(reader) {}

  ast::Block read_all(const Ops& ops) && {
    for (std::size_t at = 0; at < ops.size(); ++at) {
      const OP* const op = ops[at];
      // The three-part `for` has an `unstack` between its first part and its loop.
      const bool starts_loop =
          at + 2 < ops.size() && is(ops[at + 1], OP_UNSTACK) && is(ops[at + 2], OP_LEAVELOOP);
      if (const COP* start = as_statement_start(op)) {
        begin_statement(start);
      } else if (is(op, OP_CLONECV)) {
        lexical_subs_.push_back(op->op_targ);
      } else if (starts_loop) {
        add([&] { return with_initialiser(op, ops[at + 2]); });
        at += 2;
      } else if (!is_idle(op) && !is(op, OP_UNSTACK) && !is(op, OP_INTROCV) &&
                 (!is(op, OP_STUB) || ops.size() > 1)) {
        add([&] { return read_statement(reader_, op); });
      }
    }
    return std::move(block_);
  }

 private:
  void begin_statement(const COP* start) {
    dTHX;
    reader_.statement = start;
    const char* const label = CopLABEL(const_cast<COP*>(start));
    label_ = label ? label : "";
  }

  StmtNode with_initialiser(const OP* initialiser, const OP* leave) {
    ExprPtr first = is_idle(initialiser) ? nullptr : read_expression(reader_, initialiser);
    StmtNode loop = read_loop(reader_, leave);
    if (auto* three_part = std::get_if<ast::While>(&loop)) three_part->initialiser = first;
    return loop;
  }

  // Perl makes each `my sub` as its block starts. The tree has it where it was written, after what it
  // captures.
  void define_lexical_subs() {
    const auto define = [&](PADOFFSET index) {
      CV* const code = PadnamePROTOCV(reader_.names.pad_name(index));
      if (!code || CvISXSUB(code) || !CvROOT(code) || CvOUTSIDE_SEQ(code) >= reader_.statement->cop_seq)
        return false;
      ast::SubPtr sub = read_inner_sub(reader_, code, reader_.names.declare(index).substr(1));
      block_.statements.push_back({.span = sub->span, .node = ast::SubDefinition{sub}});
      return true;
    };
    std::vector<PADOFFSET> later;
    for (const PADOFFSET index : lexical_subs_) {
      if (!define(index)) later.push_back(index);
    }
    lexical_subs_ = std::move(later);
  }

  // Perl may give a statement the line of a block's end, if it holds one.
  template <class Read>
  void add(const Read& read_node) {
    const int own_line = line_at(reader_);
    if (reader_.statement) {
      define_lexical_subs();
      const Pragmas pragmas = pragmas_at(reader_.statement);
      for (ast::Use& change : changes_between(std::exchange(reader_.pragmas, pragmas), pragmas))
        block_.statements.push_back({.span = syntax::unwritten, .node = std::move(change)});
    }
    const int earlier = std::exchange(reader_.first_line, own_line);
    std::string label = std::exchange(label_, "");
    StmtNode content = read_node();
    block_.statements.push_back({syntax::on_line(reader_.first_line), std::move(label), std::move(content)});
    reader_.first_line = std::min(earlier, reader_.first_line);
  }

  Reader& reader_;
  ast::Block block_;
  std::string label_;
  std::vector<PADOFFSET> lexical_subs_;
};

}  // namespace

Ops sequence_in(const OP* op) {
  Ops sequence;
  for (const OP* kid : kids_of(op)) {
    if (is(kid, OP_ENTER) || is(kid, OP_ENTERTRY)) continue;
    const Ops inner = is(kid, OP_LINESEQ) ? sequence_in(kid) : Ops{kid};
    sequence.insert(sequence.end(), inner.begin(), inner.end());
  }
  return sequence;
}

ast::Block read_statements(Reader& reader, const Ops& ops) {
  const Restore statement(reader.statement, reader.statement);
  const Restore pragmas(reader.pragmas, reader.pragmas);
  const Restore flag(reader.once_flag, PADOFFSET{0});
  const std::size_t known = reader.names.mark();
  ast::Block block = BlockReader(reader).read_all(ops);
  reader.names.forget(known);
  return block;
}

ast::Block read_block(Reader& reader, const OP* op) {
  const bool has_statements =
      is(op, OP_LINESEQ) || (is_block(op) && !is_modifier_loop(op)) || was(op, OP_LEAVE) || was(op, OP_SCOPE);
  return read_statements(reader, has_statements ? sequence_in(op) : Ops{op});
}

}  // namespace percuda::perl::reader
