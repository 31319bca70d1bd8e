#pragma once

// The state of lowering. Its methods are in this folder's files, by topic.

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "src/lower/aliases.hpp"
#include "src/lower/builder.hpp"
#include "src/lower/hindsight.hpp"
#include "src/lower/lower.hpp"
#include "src/lower/names.hpp"
#include "src/lower/piece.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/restore.hpp"

namespace percuda::core {

class Lowerer {
 public:
  Lowerer(const NamedSub& kernel, const LoweringOptions& options, Names& names, Hindsight& hindsight);
  Kernel finish() && { return std::move(kernel_); }

 private:
  using Expressions = std::span<const ast::ExprPtr>;
  using EachItem = std::function<void(const ExprPtr&)>;
  using Lexicals = std::vector<std::pair<std::string, ExprPtr>>;
  using Need = Hindsight::Need;

  enum class Context {
    Void,
    Scalar,
    List,
    PaddedList,  // Assigned to scalars alone, so missing values may be given as undef.
    Callers,     // That of a plain kernel's call: a list or a scalar.
  };

  // Collects the values of a sub, a block or a choice from each of the paths through it.
  struct Result {
    Context context;
    Span site;
    ExprPtr list;  // If not null, the values are added to this array.
    std::vector<VariableId> values;
    std::optional<std::size_t> fewest;
    bool stands_in = false;  // Perl has the very variables, as from a choice but not from a sub.
  };

  struct LoopLabels {
    std::string name;
    LabelId next;
    LabelId last;
    std::optional<LabelId> redo;  // Made by the first `redo`.
    bool is_continuing = false;   // Inside its `continue` block.
  };

  // What a call runs: a sub, or a block that was passed as one, with the variables that it can see.
  struct Callee {
    const ast::Sub* sub = nullptr;
    Surroundings surroundings;
    Lexicals captured;
    const ast::Block* block = nullptr;
    bool compares = false;  // The block is `sort`'s, and takes its arguments as $a and $b.
    bool is_inner = false;  // It is written inside another sub.
    std::optional<std::size_t> closure;

    Span span() const { return sub ? sub->span : block->span; }
  };

  // What a sub that is not inlined was lowered for.
  struct SubKey {
    Span callee;
    std::optional<std::size_t> closure;
    Context context;
    std::vector<std::optional<std::size_t>> arguments;  // The closure in each, if there is one.
    bool has_rest;
    bool is_caught;
    std::vector<Passing> passing;  // Of each argument.
    bool operator==(const SubKey&) const = default;
  };

  struct Capture {
    std::string name;
    Passing passing;
    bool operator==(const Capture&) const = default;
  };

  // The closures of one `sub` that are values. Their number is their place among these.
  struct ClosureValue {
    const ast::Sub* sub;
    Surroundings surroundings;
    bool is_inner;
    std::vector<Capture> captures;
    std::optional<VariableId> only_one;  // Holds it, if it captures nothing.
  };

  // The kernel's sub that runs any of those in this context.
  struct Dispatcher {
    Context context;
    bool is_caught;
    std::size_t sub;
    Span first_call;
    std::size_t arms = 0;
  };

  // One call, or the kernel itself.
  struct Frame {
    std::optional<Callee> callee;
    Surroundings surroundings;
    std::optional<Span> library_call;  // Errors inside the library are shown at the user's call.
    bool is_inlined = true;
    Lexicals lexicals;
    // What is left of @_: these, then the elements of `rest`, if that is not null.
    std::deque<ExprPtr> arguments;
    ExprPtr rest;
    Values copied;  // The caller's variables and arrays, of which @_ has copies where perl has aliases.
    VariableId first_own{};
    std::size_t shifted = 0;
    Span statement;  // Of the body's own, the one that is being lowered.
    int branch_depth = 0;
    std::vector<LoopLabels> loops;
    LabelId exit{};
    Result result{Context::Void};
  };

  // Between the items of a list that is printed. Null stands for no text.
  struct Joint {
    ExprPtr separator;
    ExprPtr gap;  // What goes before the next item.
  };

  // Whether a reference that is undef gets a new array or hash, as it does for a subscript or for `push`.
  enum class IfUndef { Fail, Make };

  // Which missing parts of a list perl creates. Each includes the one before.
  enum class Creates { Rows, Slices, Elements };

  // Which indices mean another element after an edit.
  enum class Moves { All, FromEnd, FromEndOrMissing };

  bool is_plain() const { return kernel_.is_plain(); }

  // lower.cpp
  void lower_body(const ast::Sub& sub);
  void return_assigned_host_values(Span span);
  void bind_kernel_parameters(const ast::Sub& sub);

  // refusals.cpp
  void noting_refusals(const ast::Stmt& stmt, const std::function<void()>& build);
  std::optional<Diagnostic> refusal_of(const std::function<void()>& build);
  void raise_refusals();
  [[nodiscard]] Restore<int> one_level_deeper(Span span);

  // scopes.cpp
  Frame& frame() { return frames_.back(); }
  Span at(Span span) { return frame().library_call.value_or(span); }
  void in_scope(const std::function<void()>& build);
  Block in_branch(const std::function<void()>& build);
  Block if_reached(const std::function<void()>& build);
  void bind(const std::string& name, ExprPtr meaning) {
    frame().lexicals.emplace_back(name, std::move(meaning));
  }
  ExprPtr declare(const std::string& name, const ExprPtr& value, Span span);
  ExprPtr lexical(const std::string& name);
  ExprPtr variable(const std::string& name, Span span);
  Meaning look_up(const std::string& name, Span span);
  ExprPtr outer_variable(const std::string& name, Span span, bool is_global = false);
  Builder::Mutability mutability_of_outer(const std::string& name) const;
  ExprPtr host_variable(std::size_t id, const std::string& name, Span span);
  const Values& define(const Definition& definition, const std::string& name);
  VariableId declare_for_call(const std::string& name, const ExprPtr& value);
  Values initial_values(const Definition& definition, const std::string& name);

  // statements.cpp
  void block(const ast::Block& block, Result* result = nullptr);
  void statements(const ast::Block& block, std::size_t first, Result* result);
  void statement(const ast::Stmt& stmt, Result* result);
  void conditional(const ast::If& choice, Result* result);
  void while_loop(const ast::Stmt& stmt, const ast::While& loop);
  void foreach_loop(const ast::Stmt& stmt, const ast::Foreach& loop);
  void loop_body(const LoopLabels& labels, const ast::Block& body, Result* result = nullptr);
  void continuation(const LoopLabels& labels, const ast::Block& body);
  void loop_control(const ast::LoopControl& control, Span span);

  // results.cpp
  Result new_result(Context context, Span site, bool stands_in = false);
  void deliver(const ast::Expr& expr, Result* result);
  void deliver_to_caller(const ast::Expr& expr, const Result& result);
  void deliver(Pieces pieces, Span span, Result& result);
  Pieces collect(Result& result, Block body, Span span);
  Pieces block_values(const ast::Block& block, Context context, bool stands_in = false);
  Pieces do_block(const ast::Block& block, Context context);
  Pieces chosen_list(const ExprPtr& condition, const std::function<void(bool, Result&)>& arm, Span site,
                     Context context);

  // expressions.cpp
  Pieces evaluate(const ast::Expr& expr, Context context);
  ExprPtr scalar(const ast::Expr& expr);
  ExprPtr last_of(const Pieces& pieces, Span span);
  Values scalars(Expressions operands);
  void effect(const ast::Expr& expr);
  void discard(const Pieces& pieces);
  ExprPtr apply(Span span, Operator op, Values operands);
  ExprPtr reference_to_scalar(const ast::Expr& operand, Span span);
  ExprPtr referent(const ast::ScalarDeref& deref, Span span);
  ExprPtr unary(const ast::Unary& unary, Span span);
  ExprPtr binary(ast::BinaryOp op, Span span, Values operands);
  void unless_decided(ast::BinaryOp op, const ExprPtr& left, const std::function<void()>& build);
  ExprPtr logical(ast::BinaryOp op, Span span, const ExprPtr& left,
                  const std::function<ExprPtr()>& lower_right);
  ExprPtr chain(const ast::Chain& chain, std::size_t link, const ExprPtr& left, Span span);
  ExprPtr ternary(const ast::Ternary& ternary, Span span);

  // containers.cpp
  ExprPtr container(const ast::Expr& expr, IfUndef if_undef = IfUndef::Fail);
  ExprPtr made_if_undef(const ExprPtr& reference, bool is_hash);
  ExprPtr length(const ast::Expr& expr, IfUndef if_undef = IfUndef::Fail);
  ExprPtr part(const ast::Expr& whole, const ast::Expr& subscript, Form form, Span span);
  ExprPtr new_array(Pieces pieces, Span span);
  ExprPtr new_array(Expressions items, Span span);
  ExprPtr new_hash(const Pieces& pieces, Span span);
  ExprPtr hash_table(const Values& pairs, Span span);
  ExprPtr copies_of(Pieces aliases, Span span);
  void append_aliases(const ExprPtr& array, Pieces aliases, Span span);
  bool is_spare(const Piece& piece) const;
  void note_stand_ins(const Expr& array, const Pieces& aliases);
  ExprPtr standing_for_aliases(const ExprPtr& array);
  void append(const ExprPtr& array, Pieces pieces, Span span);
  void edit(Edit::How how, Values operands, Span span);

  // assignments.cpp
  ExprPtr assignment(const ast::Assignment& assignment, Span span, bool is_used);
  ExprPtr compound_assignment(const ast::Assignment& assignment, Span span, bool is_used);
  ExprPtr increment(const ast::Unary& unary, Span span, bool is_used);
  void assign(const ExprPtr& target, const ExprPtr& value, Span span);

  // list_assignments.cpp
  Pieces list_assignment(const ast::Assignment& assignment, Span span, Context context);
  Pieces assign_in_turn(const ast::Assignment& assignment, Span span, Context context);
  Pieces assigned_list(const ast::Expr& value, std::size_t scalar_targets, bool needs_all);
  void add_targets(const ast::Expr& target, Pieces& targets);
  void assign_list(const Pieces& targets, Pieces given, Span span);
  void assign_whole(const Piece& target, Pieces given, Span span);
  void assign_fixed_array(const ExprPtr& target, const Values& given, Span span);
  Pieces declaration(const ast::Declaration& declaration, Span span, Pieces given);
  Pieces declare_globals(const ast::Declaration& declaration, Span span, Pieces given);
  Piece declare_whole(const std::string& name, Pieces given, Span span);

  // lists.cpp
  Pieces pieces_of(Expressions items);
  std::optional<Pieces> as_table(Expressions items);
  void add_pieces(const ast::Expr& expr, Pieces& pieces, Context context = Context::List);
  void after(Pieces& pieces, Block effects, VariableId first_own, Span span);
  Pieces own_pieces(const ast::Expr& expr, Context context);
  Pieces range(const ast::Binary& ends);
  Pieces repeat(const ast::Binary& binary, Span span);
  Pieces guarded_list(const ast::Binary& guard, Span site, Context context);
  ExprPtr list_to_slice(const ast::ExprPtr& list, Span span);
  Pieces slice(const ast::Slice& slice, Span span);
  Pieces hash_slice(const ast::Expr& written, Span span);
  Pieces entries_at(const ExprPtr& hash, Pieces keys, Span span,
                    const std::function<ExprPtr(const ExprPtr&)>& entry = nullptr);

  // missing.cpp
  bool lengthens_arguments(const ast::Expr& indices);
  void mark_created(const ast::Expr& item, Creates creates);
  void mark_created(Expressions items, Creates creates);
  ExprPtr created_if_marked(const ast::Expr& written, const ExprPtr& part);
  Pieces created_if_marked(const ast::Expr& written, Pieces slice);
  void create_each(const ast::Expr& written, const Piece& part_of_slice);

  // moves.cpp
  bool may_move(const Stmt& stmt, VariableId first_own) const;
  bool may_move(const Block& block, VariableId first_own) const;
  static bool may_fill_reversed(const Pieces& pieces, const Block& block);
  void guard_missing(const Pieces& held);
  static Pieces held_by_index(const Pieces& pieces);
  void refuse_moving(const Piece& held, const ExprPtr& edited, Moves moves, Span span);
  void refuse_moving(const Pieces& held, Block& effects, VariableId first_own);
  void refuse_growing(const Pieces& held, Block& effects);

  // pieces.cpp
  void settle(Pieces& pieces);
  void keep_values(Pieces& pieces);
  ExprPtr freeze(const ExprPtr& value);
  std::optional<Values> counted(const Pieces& pieces);
  Values expand(const Pieces& pieces);
  std::int64_t known_count(const ExprPtr& count);
  ExprPtr count_of(const Pieces& pieces, Span span);
  Values take_leading(Pieces& pieces, std::size_t count, bool keeps_rest, Span span);
  // With `is_live`, an array is followed as the body changes its length.
  void for_each(Pieces pieces, const std::string& name, const EachItem& body, bool is_live = false);
  void count_through(const Piece& piece, const std::string& name, const EachItem& body, bool is_live);

  // array_functions.cpp
  std::optional<Pieces> array_function(const std::string& name, const ast::Call& call, Span span,
                                       Context context);
  ExprPtr edited_array(const ast::Call& call, Span span);
  ExprPtr take_end(const ast::Call& call, Span span, Edit::How how);
  ExprPtr add_at_end(const ast::Call& call, Span span);
  Pieces splice(const ast::Call& call, Span span, Context context);
  Pieces sort(const ast::Call& call, Span span);
  Pieces keys_or_values(const ast::Call& call, Span span, Edit::How how);

  // list_functions.cpp
  std::optional<Pieces> list_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  std::optional<Pieces> list_loop(const std::string& name, const ast::Call& call, Span span, Context context);
  std::optional<Pieces> grep_in_place(const ast::Expr& list, Span site);
  Pieces mapped_list(const ast::Call& call, Span span);
  void stream(Expressions items, const EachItem& body);
  void stream_call(const ast::Call& call, Span span, const EachItem& body);
  Pieces block_argument(const ast::Call& call, const ExprPtr& topic, Context context);
  ExprPtr accumulate(const ast::Call& call, Span span, Operator op, const Scalar& if_empty);
  ExprPtr extreme_alias(Pieces pieces, Operator op, Span span);
  ExprPtr search(const ast::Call& call, Span span, bool stop_on, const ExprPtr& if_found,
                 const ExprPtr& if_not);
  ExprPtr reduce(const ast::Call& call, Span span);

  // strings.cpp
  ExprPtr string(const ast::StringLiteral& quoted, Span span);
  void refuse_under_locale(Span span, const std::string& construct);
  ExprPtr string_operator(ast::BinaryOp op, Span span, Values operands);
  std::optional<Pieces> string_function(const std::string& name, const ast::Call& call, Span span,
                                        Context context);
  Pieces split(const ast::Call& call, Span span);

  // messages.cpp
  void die(const ast::Call& call, Span span);
  void add_to_message(const ast::Expr& part, Die& message);
  void print(const std::string& name, const ast::Call& call, Span span);
  ExprPtr separator(const std::string& name, const std::string& usual, Span span);
  void add_to_output(const ast::Expr& part, Joint& joint, Print& output);
  void add_text(const ast::Expr& part, Print& output);
  void add_formatted(const ast::Call& call, Span span, Print& output);
  void add_joined(Pieces pieces, Joint& joint, Span span, Print& output);

  // calls.cpp
  Pieces call(const ast::Call& call, Span span, Context context);
  std::optional<Pieces> core_function(const std::string& name, const ast::Call& call, Span span,
                                      Context context);
  ExprPtr scalar_function(const std::string& name, const ast::Call& call, Span span);
  ExprPtr on_part(const std::string& name, const ast::Call& call, Span span);
  Pieces library_function(const std::string& name, const ast::Call& call, Span span, Context context);
  Pieces own_library_function(const std::string& name, const Values& arguments, Span span, Context context);
  Values numeric_arguments(const std::string& name, const ast::Call& call, Span span, std::size_t count);
  ExprPtr wantarray(Span span);
  ExprPtr random(const ast::Call& call, Span span, bool is_seeding);
  void declare_generator(Span span);
  ExprPtr reseed(const ExprPtr& given, Span span);

  // blocks.cpp
  void require_grid(const std::string& construct, Span span);
  void require_block(const std::string& construct, Span span);
  ExprPtr block_function(const std::string& name, const ast::Call& call, Span span);
  void check_shuffle(BlockCall& shuffle, Span span);
  ExprPtr coordinate(const std::string& name, const ExprPtr& value);
  ExprPtr along_axis(const std::string& name, std::size_t axis, Span span);
  ExprPtr along_any_axis(const std::string& name, const ExprPtr& given, Span span);
  ExprPtr lane(Span span);
  Piece declare_shared(const ast::Declaration& declaration, bool has_value, Span span);

  // subs.cpp
  ExprPtr closure(Callee callee, Span span);
  ExprPtr closure_over_here(const ast::Sub* sub, const ast::Block* block, Span span, bool compares = false);
  ExprPtr sub_reference(const std::string& name, Span span);
  Pieces code_call(const ast::CodeCall& call, Span span, Context context);
  Pieces call_sub(const Callee& callee, const ast::Call& call, Span span, Context context);
  Pieces run(const Callee& callee, Pieces arguments, Span span, Context context);
  Block enter(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span, Result& result,
              bool is_inlined);
  Pieces call_own_body(const Callee& callee, const Values& leading, const ExprPtr& rest, Span span,
                       Context context);
  Passing passing_of(const Callee& callee, const ExprPtr& argument) const;
  ExprPtr lasting_alias(const ExprPtr& argument);
  bool is_very_element(const ExprPtr& argument) const;
  Pieces emit_call(Call call, Span span, Context context);
  std::size_t own_body(const Callee& callee, const SubKey& key, Span span);

  // closure_values.cpp
  ExprPtr as_value(const ExprPtr& closure);
  Pieces call_value(const ExprPtr& code, const Pieces& arguments, Span span, Context context);
  void finish_dispatchers();
  void add_arm(Dispatcher& dispatcher);

  // exceptions.cpp
  ExprPtr error_variable(Span span);
  ExprPtr thrown_by(const Die& die, Span span);
  void catching(Span span, const std::function<void()>& build,
                const std::function<void(const ExprPtr&)>& take);
  VariableId pending_error(Span span);
  void handing_on_errors(bool is_caught, Span span, const std::function<void()>& build);
  void rethrow_after_call(Span span);
  Pieces eval_block(const ast::Block& body, Context context, Span span);
  void try_catch(const ast::Try& attempt, Result* result, Span span);
  ExprPtr dying_of_operands(Span span, decltype(Expr::node) node, Values operands);
  void refuse_printing_beside_unbuilt_message() const;

  // locals.cpp
  std::function<void()> put_aside(const ExprPtr& place, Span span);
  void require_no_alias(const Expr& place, Span next);
  void with_local(const ast::Expr& statement, const std::function<void()>& rest_of_block);

  // state.cpp
  ExprPtr state_variable(const std::string& role, const ast::Expr& target);
  Pieces declare_state(const ast::Declaration& declaration, const ast::Expr* value, Span span);

  // arguments.cpp
  Pieces sub_arguments(const ast::Sub& sub, const ast::Call& call);
  void bind_signature(const std::vector<ast::Parameter>& signature, Span call);
  void require_argument_count(std::size_t least, std::size_t most, Span call);
  bool may_lack_arguments() { return frames_.size() == 1 && is_plain() && !frame().arguments.empty(); }
  Pieces argument_pieces();
  ExprPtr argument_array(Span span);
  void gather_arguments(Span span);
  ExprPtr argument_count(Span span);
  ExprPtr argument(const ExprPtr& index, Span span);
  ExprPtr shift_argument(Span span);
  void refuse_changing_copied(const ExprPtr& target, Span span);

  Names& names_;
  Hindsight& hindsight_;
  Kernel kernel_;
  Builder builder_{kernel_, hindsight_};
  std::deque<Frame> frames_;
  Block prologue_;  // Sets up the outer variables and constants that the kernel reads.
  std::map<const Definition*, std::optional<Values>> definitions_;
  std::map<std::string, VariableId> coordinates_;  // Of the thread, by name.
  std::deque<Callee> closures_;
  std::vector<SubKey> sub_keys_;        // By the kernel's sub.
  std::set<VariableId> alias_copies_;   // Arrays of copies, where perl has the originals themselves.
  std::set<const ast::Expr*> created_;  // The parts of lists that perl creates if they are missing.
  std::vector<Span> sites_;             // What the next loop over a list stands for.
  bool lists_aliases_ = false;          // The loop at hand only fills a list of aliases.
  bool takes_turns_ = false;            // `map` and `grep` build their lists, and do not feed the next block.
  std::deque<ClosureValue> closure_values_;
  std::deque<Dispatcher> dispatchers_;

  bool is_caught_ = false;  // Inside `eval` or `try`.
  std::optional<VariableId> error_variable_;
  std::optional<VariableId> pending_error_;
  std::optional<Span> unbuilt_message_;
  std::map<std::pair<const ast::Expr*, std::string>, VariableId> state_variables_;

  // The state of `rand`.
  RandomSource random_source_;
  VariableId seed_ = builder_.declare("$seed");
  VariableId draws_ = builder_.declare({});
  std::vector<Diagnostic> refusals_;

  int levels_ = 0;
};

// The most elements of a grid kernel's local array, or values in a list whose length is known.
inline constexpr std::int64_t longest_list = 8192;
void check_length(Int128 length, Span span);
// Fails with perl's words for a call with too few or too many arguments.
void require_count(const std::string& name, Span span, std::size_t given, std::size_t least,
                   std::size_t most);

}  // namespace percuda::core
