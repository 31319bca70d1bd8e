#include "src/lower/file_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>

#include "src/lower/changes.hpp"
#include "src/lower/library.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/overloaded.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/spellings.hpp"

namespace percuda {
namespace {

bool only_prints(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  return call && (call->name == "print" || call->name == "say" || call->name == "printf");
}

}  // namespace

FileNames::FileNames(const ast::Block& file, Origin origin)
    : file_(file), is_strict_(origin == Origin::Library) {
  visit(file, {.in_library = origin == Origin::Library});
  may_call_subs_ = may_call_subs();
}

void FileNames::visit(const ast::Block& block, Surroundings surroundings) {
  for (const ast::Stmt& stmt : block.statements) {
    match(
        stmt.node, [&](const ast::Use& use) { visit_use(use, stmt.span, surroundings); },
        [&](const ast::SubDefinition& definition) { visit_sub(*definition.sub, surroundings); },
        [&](const ast::BareBlock& bare) { visit(bare.block, surroundings); },
        [&](const ast::Package& package) {
          Surroundings inside = surroundings;
          enter(package.block ? inside : surroundings, package.name, "", nullptr);
          if (package.block) visit(*package.block, inside);
        },
        [&](const ast::ExprStmt& plain) {
          has_output_ |= only_prints(*plain.expr);
          if (!visit_declaration(*plain.expr, surroundings) && !only_prints(*plain.expr) &&
              !plain.expr->as<ast::NumberLiteral>()) {
            program_.push_back(stmt.span);
          }
        },
        [&](const auto&) { program_.push_back(stmt.span); });
  }
}

void FileNames::visit_use(const ast::Use& use, Span span, Surroundings& surroundings) {
  if (use.module == "integer") surroundings.use_integer = use.enables;
  if (use.module == "locale") surroundings.use_locale = use.enables;
  is_strict_ |= use.implies_strict;
  if (!use.enables) return;
  for (const std::string_view name : use.builtins) set_builtin(surroundings, name, true);
  if (use.module.starts_with("big")) {
    not_supported(span, "`use " + use.module + "`", "keep it to a block without kernels");
  }
  if (use.module == "constant") return define_constants(use, span, surroundings);
  if (use.module == "PerCUDA" && use.imports) import_tags(use, surroundings);
  if (use.module.empty() || use.module == "PerCUDA" || use.module == "builtin") return;

  const std::string& package = scopes_[surroundings.scope].package;
  if (!use.imports) {
    whole_imports_.push_back({package, use.module, false});
    return;
  }
  for (const ast::ExprPtr& item : core::flatten(use.imports)) {
    const std::string name = core::literal_text(*item).value_or("");
    if (name.starts_with(':')) {
      whole_imports_.push_back({package, use.module, true});
    } else {
      functions_[full_name(surroundings.scope, name)] = HostLibraryFunction{use.module + "::" + name};
    }
  }
}

void FileNames::import_tags(const ast::Use& use, const Surroundings& surroundings) {
  for (const ast::ExprPtr& tag : core::flatten(use.imports)) {
    for (const std::string_view name : exports_of_tag(core::literal_text(*tag).value_or(""))) {
      functions_[full_name(surroundings.scope, std::string(name))] =
          HostLibraryFunction{std::string(block_package).append(name)};
    }
  }
}

void FileNames::define_constants(const ast::Use& use, Span span, const Surroundings& surroundings) {
  if (!use.imports) return;
  const std::vector<ast::ExprPtr> items = core::flatten(use.imports);
  for (auto next = items.begin(); next != items.end();) {
    const std::string name = core::literal_text(**next++).value_or("");
    const auto end = use.braced && next != items.end() ? next + 1 : items.end();
    const auto value = std::make_shared<const ast::Expr>(ast::Expr{span, ast::List{{next, end}}});
    functions_[full_name(surroundings.scope, name)] =
        &definitions_.emplace_back(Definition{span, value, {}, surroundings});
    next = end;
  }
}

void FileNames::visit_sub(const ast::Sub& sub, Surroundings& surroundings) {
  subs_.push_back({&sub, surroundings});
  functions_[full_name(surroundings.scope, sub.name)] = subs_.back();
  Surroundings inside = surroundings;
  for (const ast::Stmt& stmt : sub.body.statements) {
    if (const auto* use = stmt.as<ast::Use>()) visit_use(*use, stmt.span, inside);
  }
  // Only the calls that follow a sub's definition see it in place of a built-in.
  if (is_builtin(surroundings.scope, sub.name)) set_builtin(surroundings, sub.name, false);
}

void FileNames::set_builtin(Surroundings& surroundings, std::string_view name, bool is_imported) {
  enter(surroundings, scopes_[surroundings.scope].package, "&" + std::string(name), nullptr);
  scopes_.back().imports_builtin = is_imported;
}

bool FileNames::is_builtin(std::size_t scope, const std::string& name) const {
  return scopes_[declaring_scope(scope, "&" + name)].imports_builtin;
}

// The outermost scope, which declares nothing, if there is none.
std::size_t FileNames::declaring_scope(std::size_t scope, const std::string& name) const {
  while (scope != 0 && scopes_[scope].name != name) scope = scopes_[scope].parent;
  return scope;
}

bool FileNames::visit_declaration(const ast::Expr& expr, Surroundings& surroundings) {
  const auto* assignment = expr.as<ast::Assignment>();
  const auto* declaration = (assignment ? *assignment->target : expr).as<ast::Declaration>();
  if (!declaration) return visit_global(expr, surroundings);
  const ast::ExprPtr value = assignment ? assignment->value : nullptr;
  if (const auto* anonymous = value ? value->as<ast::AnonymousSub>() : nullptr) {
    subs_.push_back({anonymous->sub.get(), surroundings});
  }

  const Surroundings before = surroundings;
  for (std::size_t position = 0; position < declaration->targets.size(); ++position) {
    const ast::Expr& target = *declaration->targets[position];
    const auto* variable = target.as<ast::Variable>();
    if (!variable || (declaration->declarator == ast::Declarator::Our && grid_axis_named(variable->name))) {
      continue;
    }
    definitions_.push_back(
        {target.span, value, declaration->parenthesised ? std::optional(position) : std::nullopt, before});
    enter(surroundings, scopes_[surroundings.scope].package, variable->name, &definitions_.back());
  }
  return true;
}

// Without `strict`, the first assignment to a global stands for its declaration.
bool FileNames::visit_global(const ast::Expr& expr, const Surroundings& surroundings) {
  const auto* assignment = expr.as<ast::Assignment>();
  const auto* variable = assignment && !assignment->op ? assignment->target->as<ast::Variable>() : nullptr;
  if (!variable) return false;
  const std::string& name = variable->name;
  if (std::isalpha(static_cast<unsigned char>(name[1])) == 0 && !is_separator_name(name)) return false;
  if (grid_axis_named(name) || name.find("::") != std::string::npos ||
      find_variable(surroundings.scope, name))
    return false;
  definitions_.push_back({assignment->target->span, assignment->value, std::nullopt, surroundings});
  globals_[name[0] + full_name(surroundings.scope, name.substr(1))] = &definitions_.back();
  return true;
}

const Definition* FileNames::find_variable(std::size_t scope, const std::string& name) const {
  if (const Definition* lexical = scopes_[declaring_scope(scope, name)].variable) return lexical;
  const auto global = globals_.find(name[0] + scopes_[scope].package + "::" + name.substr(1));
  return global == globals_.end() ? nullptr : global->second;
}

void FileNames::enter(Surroundings& surroundings, std::string package, std::string name,
                      const Definition* variable) {
  scopes_.push_back({surroundings.scope, std::move(package), std::move(name), variable});
  surroundings.scope = scopes_.size() - 1;
}

std::string FileNames::full_name(std::size_t scope, const std::string& name) const {
  return name.find("::") == std::string::npos ? scopes_[scope].package + "::" + name : name;
}

Meaning FileNames::look_up(std::size_t scope, const std::string& name, Span use) {
  if (name.starts_with('&')) return look_up_function(scope, name.substr(1));
  if (const Definition* variable = find_variable(scope, name)) {
    if (!unchanged_.contains(variable)) require_unchanged(*variable, name, use);
    unchanged_.insert(variable);
    return variable;
  }
  if (const std::optional<int> axis = grid_axis_named(name)) return HostGridAxis{*axis};
  if (is_separator_name(name)) require_unchanged({{use.source}}, name, use);
  if (is_strict_ || std::isalpha(static_cast<unsigned char>(name[1])) == 0) return {};
  // Without `strict`, any other name is a global that starts as undef.
  const Definition* global = &definitions_.emplace_back(Definition{{use.source}});
  globals_[name[0] + full_name(scope, name.substr(1))] = global;
  require_unchanged(*global, name, use);
  return global;
}

Meaning FileNames::look_up_function(std::size_t scope, const std::string& name) const {
  if (is_builtin(scope, name)) return HostLibraryFunction{"builtin::" + name};
  if (const auto found = functions_.find(full_name(scope, name)); found != functions_.end()) {
    return found->second;
  }
  // The last import wins, as POSIX's tan and Math::Trig's differ.
  Meaning meaning;
  for (const auto& import : whole_imports_) {
    const std::string imported = import.module + "::" + name;
    if (import.package == scopes_[scope].package &&
        (import.has_tag || is_exported_by_default(import.module, name)) && is_library_function(imported)) {
      meaning = HostLibraryFunction{imported};
    }
  }
  return meaning;
}

// Whether loading the file may run any of its subs, or code that changes a variable.
bool FileNames::may_call_subs() const {
  const std::function<bool(const ast::Expr&)> has_effect = [&](const ast::Expr& expr) {
    const auto* unary = expr.as<ast::Unary>();
    const ast::Children inside = ast::children_of(expr);
    return expr.as<ast::Call>() || expr.as<ast::CodeCall>() || expr.as<ast::Assignment>() ||
           expr.as<ast::Unsupported>() || expr.as<ast::Do>() || (unary && ast::is_increment(unary->op)) ||
           std::ranges::any_of(inside.expressions,
                               [&](const ast::Expr* inner) { return has_effect(*inner); });
  };
  return !program_.empty() || has_output_ || std::ranges::any_of(definitions_, [&](const Definition& known) {
    return known.value && has_effect(*known.value);
  });
}

// Nothing here runs the file, so a variable that the program goes on to touch has no known value.
void FileNames::require_unchanged(const Definition& variable, const std::string& name, Span use) const {
  if (variable.position.value_or(0) > 0 && !name.starts_with('$')) {
    not_supported(variable.span, "an outer array declared after other variables", "declare it on its own");
  }
  std::optional<Span> change = may_call_subs_ ? find_change(file_, name, variable.span) : std::nullopt;
  for (const Span statement : program_) {
    if (!change && statement.begin > variable.span.begin) change = find_mention(statement, name);
  }
  if (!change) return;
  throw Error({.code = Code::NotSupported,
               .location = locate(use),
               .message = fmt::format("not supported: the value of {} depends on running the file", name),
               .help = "give it its value where it is declared, or make it a parameter",
               .notes = {{locate(*change), "it may be changed here"}}});
}

}  // namespace percuda
