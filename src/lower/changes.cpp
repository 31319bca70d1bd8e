// A flow-insensitive points-to analysis with one target: the data of one outer variable. Each other variable
// gets a summary of how it may lead there, and the code is walked until no summary grows.

#include "src/lower/changes.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "src/lower/library.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/lexicon.hpp"
#include "src/syntax/spellings.hpp"
#include "src/syntax/unsupported.hpp"

namespace percuda {
namespace {

constexpr int deepest = 9;  // Levels of references that are told apart.

// How a value, or each item of a list, may lead to the target.
struct Reach {
  bool is_alias = false;   // It is part of the target, so that a store to it is a change.
  int distance = deepest;  // The fewest dereferences that end in the target.
  int levels = 0;          // How many more stay in it, counting that last one. Zero if none does.

  bool operator==(const Reach&) const = default;
  bool is_reference() const { return levels > 0; }
  Reach copied() const { return {false, distance, levels}; }
  Reach wrapped() const { return {false, std::min(distance + 1, deepest), levels}; }
  Reach referenced() const { return is_alias ? Reach{false, 1, std::min(levels + 1, deepest)} : wrapped(); }
  Reach dereferenced() const {
    if (!is_reference()) return {};
    return distance == 1 ? Reach{true, levels > 1 ? 1 : deepest, levels - 1}
                         : Reach{false, distance - 1, levels};
  }
  Reach joined(Reach other) const {
    return {is_alias || other.is_alias, std::min(distance, other.distance), std::max(levels, other.levels)};
  }
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_provided(const std::string& function) {
  return syntax::is_core_word(function) || is_library_name(function) || module_that_exports(function) ||
         function.starts_with("PerCUDA::");
}

bool is_lexical(const ast::Declaration& declaration) {
  return declaration.declarator == ast::Declarator::My || declaration.declarator == ast::Declarator::State;
}

bool only_reads(const ast::Unsupported& code) {
  namespace known = syntax::unsupported;
  return is_among(code.construct,
                  {known::regex.name, known::split_pattern.name, known::handle.name, known::heredoc.name,
                   known::file_test.name, known::command.name, known::escape.name});
}

// How deep the references in an initialiser's value are nested. Those of other variables are theirs.
int levels_of(const ast::Expr& value, const LoadTimeCode& code) {
  const auto* call = value.as<ast::Call>();
  const auto is_called = [&](const ast::Sub* sub) {
    return unqualified(sub->name) == unqualified(call->name);
  };
  if (value.as<ast::CodeCall>() || value.as<ast::Do>() ||
      (call && std::ranges::any_of(code.subs, is_called))) {
    return deepest;
  }
  const ast::Children inside = ast::children_of(value);
  int levels = 0;
  for (const ast::Expr* inner : inside.expressions) levels = std::max(levels, levels_of(*inner, code));
  for (const ast::Block* block : inside.blocks) {
    const ast::Expr* sole = core::sole_expression(*block);
    levels = std::max(levels, sole ? levels_of(*sole, code) : deepest);
  }
  return value.as<ast::AnonymousArray>() || value.as<ast::AnonymousHash>() ? std::min(levels + 1, deepest)
                                                                           : levels;
}

class ChangeFinder {
 public:
  ChangeFinder(const LoadTimeCode& code, const std::string& name, const Definition& variable)
      : code_(code), name_(unqualified(name)), variable_(variable) {
    const int levels = variable.value ? levels_of(*variable.value, code) : 0;
    target_ = {true, levels > 0 ? 1 : deepest, levels};
  }

  std::optional<Span> search() {
    while (!found_ && std::exchange(has_grown_, false)) {
      for (const ast::Stmt* stmt : code_.statements) visit(*stmt);
      for (const ast::Sub* sub : code_.subs) visit(*sub);
    }
    return found_;
  }

 private:
  // A lexical variable is known by where it is declared, and any other by its name.
  using Key = std::pair<const char*, std::string>;

  struct Summary {
    std::map<std::size_t, Reach> by_position;
    Reach anywhere;  // The arguments after a list, whose positions are not known.
    Reach returned;

    Reach argument(std::size_t position) const {
      const auto own = by_position.find(position);
      return own == by_position.end() ? anywhere : anywhere.joined(own->second);
    }
  };

  void grow(Reach& summary, Reach more) {
    const Reach before = std::exchange(summary, summary.joined(more));
    has_grown_ |= summary != before;
  }

  void note_change(Span span) {
    if (!found_) found_ = span;
  }

  Key key_of(const std::string& name) const {
    const auto lexical = std::ranges::find(lexicals_.rbegin(), lexicals_.rend(), name, &Key::second);
    return lexical == lexicals_.rend() ? Key{nullptr, unqualified(name)} : *lexical;
  }

  Reach read(const std::string& name, Span use) const {
    const Key key = key_of(name);
    const bool is_visible = variable_.is_global || use.source == variable_.span.source;
    if (key == Key{nullptr, name_} && is_visible) return target_;
    const auto known = variables_.find(key);
    return known == variables_.end() ? Reach{} : known->second;
  }

  void bind(const std::string& name, Span span, Reach value) {
    grow(variables_[lexicals_.emplace_back(span.text().data(), name)], value);
  }

  void store(const ast::Expr& target, Reach value) {
    if (!value.is_reference()) return;
    if (const auto* variable = target.as<ast::Variable>())
      return grow(variables_[key_of(variable->name)], value.copied());
    const std::vector<const ast::Expr*> inner = ast::children_of(target).expressions;
    if (target.as<ast::List>() || target.as<ast::Declaration>() || target.as<ast::Ternary>()) {
      for (const ast::Expr* item : inner) store(*item, value);
    } else if (target.as<ast::ScalarDeref>() || target.as<ast::ArrayDeref>() || target.as<ast::HashDeref>()) {
      store(*inner.front(), value.wrapped());
      if (value.levels >= target_.levels) grow(behind_any_reference_, value.copied());
    } else if (!inner.empty()) {
      store(*inner.front(), value);
    }
  }

  Reach write(const ast::Expr& target, Span change) {
    const Reach reach = visit(target);
    const auto* declaration = target.as<ast::Declaration>();
    const bool is_new = declaration && is_lexical(*declaration);
    if (reach.is_alias && !is_new && !target.span.contains(variable_.span) &&
        !core::is_argument_array(target)) {
      note_change(change);
    }
    return reach;
  }

  // Code that was not parsed may change whatever it mentions.
  void visit_opaque(Span span) {
    const auto check = [&](const std::string& name) {
      const Reach reach = read(name, span);
      if (const auto mention = reach != Reach{} ? find_mention(span, name) : std::nullopt)
        note_change(*mention);
    };
    check(name_);
    for (const auto& variable : variables_) check(variable.first.second);
  }

  Reach visit(const ast::Children& children) {
    Reach reach;
    for (const ast::Expr* expr : children.expressions) reach = reach.joined(visit(*expr));
    for (const ast::Block* block : children.blocks) reach = reach.joined(visit(*block));
    for (const ast::Sub* sub : children.subs) {
      has_grown_ |= referenced_subs_.insert(sub).second;
      visit(*sub);
    }
    return reach;
  }

  // Gives the value of the last statement.
  Reach visit(const ast::Block& block) {
    const Restore scope(lexicals_, lexicals_);
    const Restore depth(is_outermost_, false);
    Reach last;
    for (const ast::Stmt& stmt : block.statements) last = visit(stmt);
    return last;
  }

  void visit(const ast::Sub& sub) {
    if (code_.kernel && sub.span == code_.kernel->span) return;
    const Restore scope(lexicals_, lexicals_);
    const Restore current(sub_, &sub);
    const Restore shifts(shifted_, std::size_t{0});
    Summary& summary = subs_[&sub];
    Reach any = summary.anywhere;
    for (const auto& argument : summary.by_position) any = any.joined(argument.second);
    bind("@_", sub.span, any);
    for (std::size_t at = 0; sub.signature && at < sub.signature->size(); ++at) {
      const ast::Parameter& parameter = (*sub.signature)[at];
      const Reach given = parameter.name.starts_with('$') ? summary.argument(at) : any;
      bind(parameter.name, parameter.span,
           given.joined(parameter.default_value ? visit(*parameter.default_value) : Reach{}).copied());
    }
    if (sub.unparsed) visit_opaque(sub.span);
    grow(summary.returned, visit(sub.body).copied());
  }

  Reach visit(const ast::Stmt& stmt) {
    if (stmt.as<ast::Unparsed>()) visit_opaque(stmt.span);
    const auto* loop = stmt.as<ast::Foreach>();
    if (!loop) return visit(ast::children_of(stmt));
    const Reach item = visit(*loop->list);
    const Restore scope(lexicals_, lexicals_);
    const auto* declaration = loop->variable ? loop->variable->as<ast::Declaration>() : nullptr;
    const ast::Expr* named = declaration ? declaration->targets.front().get() : loop->variable.get();
    const auto* variable = named ? named->as<ast::Variable>() : nullptr;
    if (named && !declaration) write(*named, named->span);
    bind(variable ? variable->name : "$_", stmt.span, item);
    if (loop->continuation) visit(*loop->continuation);
    return visit(loop->body);
  }

  Reach visit(const ast::Expr& expr) {
    const auto of_container = [&] {
      const std::vector<const ast::Expr*> inner = ast::children_of(expr).expressions;
      if (inner.size() > 1) visit(*inner.back());
      return visit(*inner.front());
    };
    const auto of_parts = [&] { return visit(ast::children_of(expr)); };
    if (expr.as<ast::ScalarDeref>() || expr.as<ast::ArrayDeref>() || expr.as<ast::HashDeref>()) {
      return of_parts().dereferenced().joined(behind_any_reference_);
    }
    if (expr.as<ast::AnonymousArray>() || expr.as<ast::AnonymousHash>()) return of_parts().wrapped();
    if (expr.as<ast::Element>() || expr.as<ast::Slice>() || expr.as<ast::HashElement>() ||
        expr.as<ast::HashSlice>() || expr.as<ast::LastIndex>()) {
      return of_container();
    }
    return match(
        expr.node, [&](const ast::Variable& variable) { return read(variable.name, expr.span); },
        [&](const ast::Declaration& declaration) { return visit(declaration); },
        [&](const ast::Assignment& assignment) { return visit(assignment, expr.span); },
        [&](const ast::Call& call) { return visit(call, expr.span); },
        [&](const ast::Unsupported& code) { return visit(code, expr.span); },
        [&](const ast::Transliterate& change) { return visit(change, expr.span); },
        [&](const ast::CodeCall& call) {
          visit(*call.code);
          return call_subs({referenced_subs_.begin(), referenced_subs_.end()}, call.arguments);
        },
        [&](const ast::SubReference& reference) {
          for (const ast::Sub* sub : subs_named(reference.name))
            has_grown_ |= referenced_subs_.insert(sub).second;
          return Reach{};
        },
        [&](const ast::Unary& unary) {
          if (ast::is_increment(unary.op)) return write(*unary.operand, expr.span);
          const Reach operand = of_parts();
          return unary.op == ast::UnaryOp::Reference ? operand.referenced() : Reach{};
        },
        [&](const ast::Binary& binary) {
          const Reach left = visit(*binary.left);
          const Reach right = visit(*binary.right);
          if (binary.op == ast::BinaryOp::Repeat) return left.copied();
          return core::short_circuit_form(binary.op) ? left.joined(right) : Reach{};
        },
        [&](const ast::StringLiteral&) {
          of_parts();
          return Reach{};
        },
        [&](const ast::Return&) {
          grow(subs_[sub_].returned, of_parts().copied());
          return Reach{};
        },
        [&](const auto&) { return of_parts(); });
  }

  // Outside all blocks, a variable is known by its name, as the subs see it.
  Reach visit(const ast::Declaration& declaration) {
    Reach reach;
    for (const ast::ExprPtr& target : declaration.targets) {
      const auto* variable = target->as<ast::Variable>();
      if (declaration.declarator == ast::Declarator::Local && (variable || is_outermost_))
        write(*target, target->span);
      if (!variable) continue;
      if (!is_outermost_ && is_lexical(declaration)) bind(variable->name, target->span, {});
      reach = reach.joined(visit(*target));
    }
    return reach;
  }

  Reach visit(const ast::Transliterate& change, Span span) {
    if (change.target) change.gives_copy ? visit(*change.target) : write(*change.target, span);
    if (!change.target && !change.gives_copy && read("$_", span).is_alias) note_change(span);
    return {};
  }

  Reach visit(const ast::Assignment& assignment, Span span) {
    const Reach value = visit(*assignment.value);
    const Reach target = write(*assignment.target, span);
    const auto* declaration = assignment.target->as<ast::Declaration>();
    if (!declaration || !core::is_argument_array(*assignment.value)) {
      store(*assignment.target, value);
      return target;
    }
    std::size_t position = shifted_;
    for (const ast::ExprPtr& parameter : declaration->targets) {
      store(*parameter, core::takes_list(*parameter) ? value : subs_[sub_].argument(position++));
    }
    return target;
  }

  Reach visit(const ast::Call& call, Span span) {
    if (const std::optional<std::string> method = call.method())
      return call_method(*method, call.arguments, span);
    if (const std::vector<const ast::Sub*> own = subs_named(call.name); !own.empty()) {
      if (call.block) visit(*call.block);
      return call_subs(own, call.arguments);
    }
    const bool takes_argument = call.arguments.empty() || core::is_argument_array(*call.arguments.front());
    if (call.name == "shift" && takes_argument) return subs_[sub_].argument(shifted_++).copied();

    const Restore printing(is_printed_,
                           is_printed_ || is_among(call.name, {"print", "printf", "say", "warn", "die"}));
    Reach items = call.arguments.empty() ? read(call.name == "pop" ? "@_" : "$_", span) : Reach{};
    for (const ast::ExprPtr& argument : call.arguments) items = items.joined(visit(*argument));
    const bool is_kernel = code_.kernel && unqualified(call.name) == unqualified(code_.kernel->name);
    if (!is_provided(call.name) && !is_kernel && !call.arguments.empty()) pass_to_unknown_code(items, span);
    visit_writes(call, items, span);
    if (!call.block)
      return is_among(call.name, {"scalar", "keys", "length", "join", "defined", "exists"}) ? Reach{} : items;
    const Restore scope(lexicals_, lexicals_);
    bind("$_", span, items);
    const Reach value = visit(*call.block);
    return call.name == "map" ? value.copied() : items;
  }

  // What one of perl's own functions does to its arguments.
  void visit_writes(const ast::Call& call, Reach items, Span span) {
    if (is_among(call.name, {"chomp", "chop", "read", "sysread", "recv", "tie"}) && items.is_alias)
      note_change(span);
    if (call.arguments.empty()) return;
    const ast::Expr& first = *call.arguments.front();
    if (is_among(call.name, {"map", "grep"}) && !call.block) {
      const Restore scope(lexicals_, lexicals_);
      bind("$_", span, items);
      visit(first);
    }
    if (is_among(call.name, {"push", "pop", "shift", "unshift", "splice", "undef", "delete"}) ||
        (call.name == "substr" && call.arguments.size() == 4)) {
      write(first, span);
      store(first, items);
    }
  }

  Reach visit(const ast::Unsupported& code, Span span) {
    if (code.method.empty()) {
      if (!only_reads(code)) visit_opaque(span);
      if (code.construct == syntax::unsupported::do_file.name && variable_.is_global) note_change(span);
      if (code.construct == syntax::unsupported::go_to.name) pass_to_unknown_code(read("@_", span), span);
      if (code.construct == syntax::unsupported::substitution.name && read("$_", span).is_alias)
        note_change(span);
      return {};
    }
    return call_method(code.method, code.operands, span);
  }

  Reach call_method(const std::string& method, const std::vector<ast::ExprPtr>& given, Span span) {
    const std::vector<const ast::Sub*> own = subs_named(method);
    Reach operands;
    for (const ast::ExprPtr& operand : given) operands = operands.joined(visit(*operand));
    // `run` is a runner's call of the kernel.
    const bool is_ours = method == "run" || span.text().starts_with("PerCUDA");
    if (own.empty() && !is_ours) pass_to_unknown_code(operands, span);
    return call_subs(own, given);
  }

  // What is only printed, as by Data::Dumper, is taken to stay as it is.
  void pass_to_unknown_code(Reach arguments, Span call) {
    if (arguments.is_reference() && !is_printed_) note_change(call);
  }

  std::vector<const ast::Sub*> subs_named(const std::string& name) const {
    std::vector<const ast::Sub*> named;
    std::ranges::copy_if(
        code_.subs, std::back_inserter(named),
        [wanted = unqualified(name)](const ast::Sub* sub) { return unqualified(sub->name) == wanted; });
    return named;
  }

  Reach call_subs(const std::vector<const ast::Sub*>& callees, const std::vector<ast::ExprPtr>& arguments) {
    bool follows_list = false;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      const Reach argument = visit(*arguments[position]);
      follows_list |= core::may_be_list(*arguments[position]);
      for (const ast::Sub* sub : callees) {
        grow(follows_list ? subs_[sub].anywhere : subs_[sub].by_position[position], argument);
      }
    }
    Reach returned;
    for (const ast::Sub* sub : callees) returned = returned.joined(subs_[sub].returned);
    return returned;
  }

  const LoadTimeCode& code_;
  std::string name_;
  const Definition& variable_;
  Reach target_;

  std::map<Key, Reach> variables_;
  // A container may have other names, so once the whole target is stored in one, any may hold it.
  Reach behind_any_reference_;
  std::map<const ast::Sub*, Summary> subs_;
  std::set<const ast::Sub*> referenced_subs_;  // Those that a code reference may call.
  bool has_grown_ = true;
  std::optional<Span> found_;

  // Where the walk is.
  std::vector<Key> lexicals_;
  const ast::Sub* sub_ = nullptr;
  std::size_t shifted_ = 0;  // Arguments that `shift` has taken.
  bool is_outermost_ = true;
  bool is_printed_ = false;
};

}  // namespace

std::optional<Span> find_change(const LoadTimeCode& code, const std::string& name,
                                const Definition& variable) {
  return ChangeFinder(code, name, variable).search();
}

}  // namespace percuda
