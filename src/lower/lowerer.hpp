#pragma once

// The state of lowering. Its methods are in this folder's files, by topic.

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/lower/builder.hpp"
#include "src/lower/names.hpp"
#include "src/lower/shapes.hpp"

namespace percuda::core {

class Lowerer {
 public:
  Lowerer(const NamedSub& kernel, Names& names);
  Kernel finish() && { return std::move(kernel_); }

 private:
  using Expressions = std::span<const ast::ExprPtr>;
  using EachItem = std::function<void(const ExprPtr&)>;

  enum class Context {
    Void,
    Scalar,
    List,
    PaddedList,  // Assigned to scalars alone, so missing values may be given as undef.
  };

  // Collects the values of a sub, a block or a choice from each of the paths through it.
  struct Result {
    Context context;
    std::vector<VariableId> values;
    std::optional<std::size_t> fewest;
  };

  // Part of a list: one value, a range, or the elements of an array.
  struct Piece {
    enum class Kind { Value, Range, Array } kind;
    Values parts;  // The value; the first and the last; the array.
    bool reversed = false;
  };
  using Pieces = std::vector<Piece>;

  struct Repetition {
    Values pattern;
    std::int64_t times;
  };

  struct LoopLabels {
    std::string name;
    LabelId next;
    LabelId last;
    std::optional<LabelId> redo;  // Made by the first `redo`.
    bool is_continuing = false;   // Inside its `continue` block.
  };

  // One inlined call, or the kernel itself.
  struct Frame {
    const ast::Sub* sub = nullptr;
    Surroundings surroundings;
    std::optional<Span> library_call;  // Errors inside the library are shown at the user's call.
    std::vector<std::pair<std::string, ExprPtr>> lexicals;
    std::deque<ExprPtr> arguments;  // What is left of @_.
    int branch_depth = 0;
    std::vector<LoopLabels> loops;
    LabelId exit{};
    Result result{Context::Void};
  };

  // scopes.cpp
  Frame& frame() { return frames_.back(); }
  Span at(Span span) { return frame().library_call.value_or(span); }
  void in_scope(const std::function<void()>& build);
  Block in_branch(const std::function<void()>& build);
  Block if_reached(const std::function<void()>& build);
  void bind(const std::string& name, ExprPtr meaning) {
    frame().lexicals.emplace_back(name, std::move(meaning));
  }
  void declare(const std::string& name, const ExprPtr& value, Span span);
  ExprPtr variable(const std::string& name, Span span);
  Meaning look_up(const std::string& name, Span span);
  ExprPtr outer_variable(const std::string& name, Span span);
  ExprPtr host_variable(std::size_t id, const std::string& name, Span span);
  const Values& define(const Definition& definition, const std::string& name);

  // statements.cpp
  void block(const ast::Block& block, Result* result = nullptr);
  void statement(const ast::Stmt& stmt, Result* result);
  void conditional(const ast::If& choice, Result* result);
  void while_loop(const ast::Stmt& stmt, const ast::While& loop);
  void foreach_loop(const ast::Stmt& stmt, const ast::Foreach& loop);
  void loop_body(const LoopLabels& labels, const ast::Block& body, Result* result = nullptr);
  void continuation(const LoopLabels& labels, const ast::Block& body);
  void loop_control(const ast::LoopControl& control, Span span);
  void deliver(const ast::Expr& expr, Result* result);
  void deliver(const Values& values, Span span, Result& result);
  Values collect(Result& result, Block body, Span span);
  Values block_values(const ast::Block& block, Context context);

  // expressions.cpp
  Values values(const ast::Expr& expr, Context context);
  ExprPtr scalar(const ast::Expr& expr);
  Values scalars(Expressions operands);
  void effect(const ast::Expr& expr);
  void discard(const Values& values);
  ExprPtr apply(Span span, Operator op, Values operands);
  ExprPtr unary(const ast::Unary& unary, Span span);
  ExprPtr binary(ast::BinaryOp op, Span span, Values operands);
  void unless_decided(ast::BinaryOp op, const ExprPtr& left, const std::function<void()>& build);
  ExprPtr logical(ast::BinaryOp op, Span span, const ExprPtr& left,
                  const std::function<ExprPtr()>& lower_right);
  ExprPtr chain(const ast::Chain& chain, std::size_t link, const ExprPtr& left, Span span);
  ExprPtr ternary(const ast::Ternary& ternary, Span span);
  ExprPtr array(const ast::Expr& expr);
  ExprPtr length(const ast::Expr& expr);
  ExprPtr element(const ast::Element& element, Span span);

  // assignments.cpp
  ExprPtr assignment(const ast::Assignment& assignment, Span span, bool is_used);
  ExprPtr compound_assignment(const ast::Assignment& assignment, Span span, bool is_used);
  ExprPtr increment(const ast::Unary& unary, Span span, bool is_used);
  std::size_t list_assignment(const ast::Assignment& assignment, Span span, bool needs_count);
  std::size_t array_assignment(const ast::Assignment& assignment, Span span);
  Values list_targets(const ast::Expr& target);
  Values declaration(const ast::Declaration& declaration, Span span, const Values& values);
  void assign(const ExprPtr& target, const ExprPtr& value, Span span);

  // lists.cpp
  Values list(Expressions items);
  Values leading_values(const ast::Expr& expr, std::size_t count);
  void add_pieces(Expressions items, Pieces& pieces);
  void add_pieces(const ast::Expr& expr, Pieces& pieces, Context context = Context::List);
  void settle(Pieces& pieces);
  Values counted_values(const ast::Expr& expr, Context context);
  Pieces pieces_of(const ast::Expr& expr, Context context);
  Values expand(const Pieces& pieces, std::optional<std::size_t> wanted = std::nullopt);
  void expand_range(const Piece& range, Values& expanded);
  void expand_array(const Piece& array, std::int64_t count, Values& expanded);
  std::int64_t known_count(const ExprPtr& count);
  Repetition repeat(const ast::Binary& binary, Span span);
  Values slice(const ast::Slice& slice, Span span);
  ExprPtr new_array(Expressions items, Span span);
  ExprPtr freeze(const ExprPtr& value);
  void for_each(Pieces pieces, const std::string& name, const EachItem& body);
  void count_through(const Piece& piece, const std::string& name, const EachItem& body);

  // list_functions.cpp
  std::optional<Values> list_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  std::optional<Values> list_loop(const std::string& name, const ast::Call& call, Span span, Context context);
  void stream(Expressions items, const EachItem& body);
  void stream_call(const ast::Call& call, Span span, const EachItem& body);
  Values block_argument(const ast::Call& call, const ExprPtr& topic, Context context);
  ExprPtr accumulate(const ast::Call& call, Span span, Operator op, const Scalar& if_empty);
  ExprPtr search(const ast::Call& call, Span span, bool stop_on, const ExprPtr& if_found,
                 const ExprPtr& if_not);
  ExprPtr reduce(const ast::Call& call, Span span);

  // calls.cpp
  Values call(const ast::Call& call, Span span, Context context);
  std::optional<Values> core_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  Values library_function(const std::string& name, const ast::Call& call, Span span, Context context);
  Values numeric_arguments(const std::string& name, const ast::Call& call, Span span, std::size_t count);
  ExprPtr shift(const ast::Call& call, Span span);
  void die(const ast::Call& call, Span span);
  void add_to_message(const ast::Expr& part, Die& message);
  Values inline_sub(const NamedSub& callee, const ast::Call& call, Span span, Context context);
  Values sub_arguments(const ast::Sub& sub, const ast::Call& call);
  void bind_signature(const std::vector<ast::Parameter>& signature, Span call);

  // lower.cpp
  void bind_kernel_parameters(const ast::Sub& sub);

  Names& names_;
  Kernel kernel_;
  Builder builder_{kernel_};
  std::deque<Frame> frames_;
  Block prologue_;  // Sets up the outer variables and constants that the kernel reads.
  std::map<const Definition*, std::optional<Values>> definitions_;
};

inline ExprPtr make_undef(Span span) { return make(span, Constant{}); }

// The most elements of a local array, or values in a list.
inline constexpr std::int64_t longest_list = 8192;
void check_length(Int128 length, Span span);

}  // namespace percuda::core
