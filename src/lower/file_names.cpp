#include "src/lower/file_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "src/lower/library.hpp"
#include "src/lower/shapes.hpp"
#include "src/support/overloaded.hpp"
#include "src/support/restore.hpp"
#include "src/syntax/children.hpp"

namespace percuda {
namespace {

// The file that `require` names, as %INC would have it.
std::optional<std::string> required_path(const ast::Expr& expr) {
  const auto* call = expr.as<ast::Call>();
  if (!call || call->name != "require" || call->arguments.size() != 1) return std::nullopt;
  const auto* module = call->arguments.front()->as<ast::Call>();
  return module && module->arguments.empty() ? path_of_module(module->name)
                                             : path_written_as(*call->arguments.front());
}

std::string module_of(const std::string& function) { return function.substr(0, function.rfind("::")); }

}  // namespace

FileNames::FileNames(const ast::Block& file, Origin origin) : is_strict_(origin == Origin::Library) {
  visit_file(file, "", origin == Origin::Library);
}

FileNames::FileNames(const ast::Block& file, Project& project) : project_(&project), is_strict_(false) {
  if (const std::optional<HostText>& host = project.options().host_text; host && !host->library.empty()) {
    const Restore of_user(is_strict_, false);
    visit_file(project.parse(host->library_file, host->library), host->library_file, false);
  }
  visit_file(file, "", false);
}

void FileNames::visit_file(const ast::Block& file, const std::string& path, bool in_library) {
  const Restore of_user(imports_, {});
  visit(
      file,
      {.silence = {.of_undef = true, .of_text = true}, .string_bits = !in_library, .in_library = in_library});
  needed_.files.push_back({&file, path, imports_});
}

void FileNames::visit(const ast::Block& block, Surroundings surroundings) {
  for (const ast::Stmt& stmt : block.statements) {
    if (!stmt.as<ast::BareBlock>() && !stmt.as<ast::Package>()) statements_.emplace_back(&stmt, surroundings);
    match(
        stmt.node, [&](const ast::Use& use) { visit_use(use, stmt.span, surroundings); },
        [&](const ast::SubDefinition& definition) { visit_sub(*definition.sub, surroundings); },
        [&](const ast::BareBlock& bare) { visit(bare.block, surroundings); },
        [&](const ast::Package& package) {
          Surroundings inside = surroundings;
          enter(package.block ? inside : surroundings, package.name, "", nullptr);
          if (package.block) visit(*package.block, inside);
        },
        [&](const ast::ExprStmt& plain) { visit_expression(*plain.expr, surroundings); }, [](const auto&) {});
  }
}

void FileNames::visit_expression(const ast::Expr& expr, Surroundings& surroundings) {
  if (const std::optional<std::string> path = required_path(expr)) load(*path);
  const auto* assignment = expr.as<ast::Assignment>();
  if (const auto* declaration = (assignment ? *assignment->target : expr).as<ast::Declaration>()) {
    return declare(*declaration, assignment ? assignment->value : nullptr, false, surroundings);
  }
  visit_global(expr, surroundings);
  for (const ast::Expr* inner : declarations_in(expr)) {
    declare(std::get<ast::Declaration>(inner->node), nullptr, true, surroundings);
  }
}

// Whether the file is one of the project's.
bool FileNames::load(const std::string& path) {
  const auto [entry, is_new] = modules_.try_emplace(path);
  Module& module = entry->second;
  if (!is_new || !project_ || path.starts_with("PerCUDA")) return module.is_found;
  const Restore of_user(is_strict_, false);
  try {
    const ast::Block* file = project_->load(path);
    module.is_found = file != nullptr;
    if (file) visit_file(*file, path, false);
  } catch (const Error& error) {
    module = {.failure = error.diagnostic()};
  }
  return module.is_found;
}

// All of its subs, unless @EXPORT is a plain list of names.
std::vector<std::string> FileNames::default_exports_of(const std::string& module) const {
  const auto list = globals_.find("@" + module + "::EXPORT");
  std::vector<std::string> names;
  if (list == globals_.end()) return names;
  for (const ast::ExprPtr& item :
       list->second->value ? core::flatten(list->second->value) : std::vector<ast::ExprPtr>{}) {
    names.push_back(core::literal_text(*item).value_or(":all"));
  }
  return names;
}

// A tag is taken to stand for all of the module's subs.
void FileNames::import_from_project(const ast::Use& use, const Surroundings& surroundings) {
  std::vector<std::string> names = use.imports ? std::vector<std::string>{} : default_exports_of(use.module);
  for (const ast::ExprPtr& item : use.imports ? core::flatten(use.imports) : std::vector<ast::ExprPtr>{}) {
    names.push_back(core::literal_text(*item).value_or(""));
  }
  if (std::ranges::any_of(names, [](const std::string& name) { return name.starts_with(':'); })) {
    for (const auto& function : functions_) {
      if (module_of(function.first) == use.module) names.push_back(unqualified(function.first));
    }
  }
  for (const std::string& name : names) {
    const bool has_sigil = name.find_first_of("$@%&") == 0;
    const std::string sigil = has_sigil ? name.substr(0, 1) : "&";
    const std::string bare = name.substr(has_sigil ? 1 : 0);
    const std::string origin = use.module + "::" + bare;
    const std::string own = full_name(surroundings.scope, bare);
    if (sigil == "&" && functions_.contains(origin)) {
      functions_[own] = functions_[origin];
    } else if (globals_.contains(sigil + origin)) {
      globals_[sigil + own] = globals_[sigil + origin];
    } else {
      continue;
    }
    imports_[sigil + own] = sigil + origin;
  }
}

void FileNames::visit_use(const ast::Use& use, Span span, Surroundings& surroundings) {
  surroundings.apply(use);
  is_strict_ |= use.implies_strict;
  if (!use.enables) return;
  for (const std::string_view name : use.builtins) set_builtin(surroundings, name, true);
  if (use.module.starts_with("big")) {
    not_supported(span, "`use " + use.module + "`", "keep it to a block without kernels");
  }
  if (use.module == "constant") return define_constants(use, span, surroundings);
  if (use.module == "parent" || use.module == "base") return inherit(use, surroundings);
  // The methods of operators are known only once the file has run.
  for (const std::string& method : {overloading_method, unusual_overloading_method}) {
    if (use.module == "overload")
      functions_[full_name(surroundings.scope, method)] = HostLibraryFunction{"overload::nil"};
  }
  if (use.module == "PerCUDA" && use.imports) import_tags(use, surroundings);
  if (use.module.empty() || use.module == "PerCUDA" || use.module == "builtin") return;
  if (use.module == "lib" && project_) return project_->add_folders(use);
  if (!is_library_name(use.module + "::") && load(path_of_module(use.module))) {
    return import_from_project(use, surroundings);
  }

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

void FileNames::inherit(const ast::Use& use, const Surroundings& surroundings) {
  const std::string package = scopes_[surroundings.scope].package;
  for (const ast::ExprPtr& item : use.imports ? core::flatten(use.imports) : std::vector<ast::ExprPtr>{}) {
    const std::optional<std::string> parent = core::literal_text(*item);
    if (!parent || parent->starts_with('-')) continue;
    load(path_of_module(*parent));
    parents_[package].push_back(*parent);
    needed_.parents[package] = parents_[package];
  }
}

std::vector<std::string> FileNames::parents_of(const std::string& package, Span use) {
  const auto list = globals_.find("@" + package + "::ISA");
  if (list == globals_.end()) return parents_[package];
  const Definition& definition = *need(*list->second, list->second->surroundings.scope, list->first, use);
  std::vector<std::string> parents;
  for (const ast::ExprPtr& item :
       definition.value ? core::flatten(definition.value) : std::vector<ast::ExprPtr>{}) {
    const std::optional<std::string> parent = core::literal_text(*item);
    if (!parent)
      not_supported(item->span, "a parent class that is not literal text", "write its name in quotes");
    parents.push_back(*parent);
  }
  return parents;
}

// Gives its full name. The search is depth first, as perl's is by default.
std::optional<std::string> FileNames::find_method(const std::string& package, const std::string& method,
                                                  Span use, int depth) {
  constexpr int deepest_inheritance = 100;
  constexpr std::string_view super = "SUPER::";
  if (depth > deepest_inheritance)
    fail(Code::Syntax, use, "Recursive inheritance detected in package '" + package + "'");
  const bool is_inherited = method.starts_with(super);
  if (method == ancestor_prefix + package) return package;
  if (!is_inherited && functions_.contains(package + "::" + method)) return package + "::" + method;
  for (const std::string& parent : parents_of(package, use)) {
    if (auto found = find_method(parent, method.substr(is_inherited ? super.size() : 0), use, depth + 1))
      return found;
  }
  return std::nullopt;
}

std::vector<std::string> FileNames::classes_with(const std::string& method) {
  std::set<std::string> packages;
  for (const Scope& scope : scopes_) packages.insert(scope.package);
  std::vector<std::string> classes;
  std::ranges::copy_if(packages, std::back_inserter(classes), [&](const std::string& package) {
    return find_method(package, method, {}).has_value();
  });
  return classes;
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
    const Span name_span = (*next)->span;
    const std::string name = core::literal_text(**next++).value_or("");
    const auto end = use.braced && next != items.end() ? next + 1 : items.end();
    const auto value = std::make_shared<const ast::Expr>(ast::Expr{span, ast::List{{next, end}}});
    functions_[full_name(surroundings.scope, name)] =
        &definitions_.emplace_back(Definition{name_span, value, {}, surroundings});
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

void FileNames::declare(const ast::Declaration& declaration, const ast::ExprPtr& value,
                        bool is_set_by_program, Surroundings& surroundings) {
  if (const auto* anonymous = value ? value->as<ast::AnonymousSub>() : nullptr) {
    subs_.push_back({anonymous->sub.get(), surroundings});
  }

  const Surroundings before = surroundings;
  const bool is_global = declaration.declarator == ast::Declarator::Our;
  for (std::size_t position = 0; position < declaration.targets.size(); ++position) {
    const ast::Expr& target = *declaration.targets[position];
    const auto* variable = target.as<ast::Variable>();
    if (!variable || (is_global && grid_axis_named(variable->name))) continue;
    const std::string& name = variable->name;
    const Definition* definition = &definitions_.emplace_back(
        Definition{target.span, value, declaration.parenthesised ? std::optional(position) : std::nullopt,
                   before, is_global, is_set_by_program});
    if (is_global) {
      const auto entry =
          globals_.try_emplace(name[0] + full_name(before.scope, name.substr(1)), definition).first;
      if (!value) definition = entry->second;
    }
    enter(surroundings, scopes_[surroundings.scope].package, name, definition);
  }
}

// Without `strict`, the first assignment to a global stands for its declaration.
void FileNames::visit_global(const ast::Expr& expr, const Surroundings& surroundings) {
  const auto* assignment = expr.as<ast::Assignment>();
  const auto* variable = assignment && !assignment->op ? assignment->target->as<ast::Variable>() : nullptr;
  if (!variable) return;
  const std::string& name = variable->name;
  if (std::isalpha(static_cast<unsigned char>(name[1])) == 0 && !is_separator_name(name)) return;
  if (grid_axis_named(name) || find_variable(surroundings.scope, name)) return;
  definitions_.push_back({assignment->target->span, assignment->value, std::nullopt, surroundings, true});
  globals_[name[0] + full_name(surroundings.scope, name.substr(1))] = &definitions_.back();
}

const Definition* FileNames::find_variable(std::size_t scope, const std::string& name) const {
  if (const Definition* lexical = scopes_[declaring_scope(scope, name)].variable) return lexical;
  const auto global = globals_.find(name[0] + full_name(scope, name.substr(1)));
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

void FileNames::set_kernel(const ast::Sub& kernel) {
  std::vector<const ast::Stmt*> statements;
  for (const auto& entry : statements_) {
    if (!entry.first->as<ast::SubDefinition>()) statements.push_back(entry.first);
  }
  values_.set_load_time_code(find_load_time_code(std::move(statements), subs_, &kernel));
}

Surroundings FileNames::surroundings_of(Span place) const {
  const auto holder =
      std::ranges::find_if(statements_, [&](const auto& entry) { return entry.first->span.contains(place); });
  return holder == statements_.end() ? Surroundings{} : holder->second;
}

std::optional<NamedSub> FileNames::find_sub(std::size_t scope, const std::string& name) const {
  const Meaning meaning = look_up_function(scope, name);
  const auto* named = std::get_if<NamedSub>(&meaning);
  return named ? std::optional(*named) : std::nullopt;
}

Meaning FileNames::look_up(std::size_t scope, const std::string& name, Span use) {
  if (const std::size_t arrow = name.find(ast::Call::method_mark); arrow != std::string::npos) {
    const std::optional<std::string> found =
        find_method(name.substr(1, arrow - 1), name.substr(arrow + ast::Call::method_mark.size()), use);
    if (!found) return {};
    if (!functions_.contains(*found)) return HostLibraryFunction{"UNIVERSAL::isa"};
    return std::holds_alternative<NamedSub>(functions_.at(*found)) ? need_function(scope, *found, use)
                                                                   : functions_.at(*found);
  }
  return name.starts_with('&') ? need_function(scope, name.substr(1), use)
                               : look_up_variable(scope, name, use);
}

Meaning FileNames::look_up_global(std::size_t scope, const std::string& name, Span use) {
  if (grid_axis_named(name)) return look_up_variable(scope, name, use);
  const Restore declared(is_strict_, false);
  return look_up_variable(scope, name[0] + full_name(scope, name.substr(1)), use);
}

Meaning FileNames::look_up_variable(std::size_t scope, const std::string& name, Span use) {
  if (const Definition* variable = find_variable(scope, name)) return need(*variable, scope, name, use);
  if (const std::optional<int> axis = grid_axis_named(name)) return HostGridAxis{*axis};
  if (project_ && is_separator_name(name))
    values_.require_unchanged(definitions_.emplace_back(Definition{.is_global = true}), name, use);
  const bool is_script_input = name == "@ARGV" || name == "%ENV";
  if ((is_strict_ && !is_script_input) || std::isalpha(static_cast<unsigned char>(name[1])) == 0) return {};
  // Without `strict`, any other name is a global that starts as undef.
  const Definition& global = definitions_.emplace_back(
      Definition{.span = {use.source}, .is_global = true, .is_set_by_program = is_script_input});
  globals_[name[0] + full_name(scope, name.substr(1))] = &global;
  return need(global, scope, name, use);
}

Meaning FileNames::need_function(std::size_t scope, const std::string& name, Span use) {
  Meaning meaning = look_up_function(scope, name);
  if (!project_) return meaning;  // Nothing is noted in the library's names, which all threads share.
  if (const auto* constant = std::get_if<const Definition*>(&meaning))
    return need(**constant, scope, "&" + name, use);
  if (const auto* named = std::get_if<NamedSub>(&meaning)) {
    needed_.declarations.insert(named->sub->span.text().data());
    return meaning;
  }
  const auto* imported = std::get_if<HostLibraryFunction>(&meaning);
  const std::string function = imported ? imported->name : name;
  if (is_library_name(function) || block_function_named(function)) return meaning;
  for (const auto& [path, module] : modules_) {
    if (module.failure && (!imported || path == path_of_module(module_of(function))))
      throw Error(*module.failure);
  }
  if (project_->options().read_file && function.find("::") != std::string::npos &&
      !modules_[path_of_module(module_of(function))].is_found && !way_round_function(function)) {
    not_supported(use, "`" + function + "`",
                  "write it as a helper sub in this file or, if its module is plain Perl, give the module's "
                  "folder with -I");
  }
  return meaning;
}

// Gives the definition to compile.
const Definition* FileNames::need(const Definition& definition, std::size_t scope, const std::string& name,
                                  Span use) {
  if (!project_) return &definition;
  const bool is_declared = definition.span.end > 0;
  const char* const start = definition.span.text().data();
  const std::string own_name = unqualified(name);
  const std::string full = name[0] + full_name(is_declared ? definition.surroundings.scope : scope,
                                               (is_declared ? own_name : name).substr(1));
  if (const Definition* given = values_.replacement_for(definition, full)) {
    if (is_declared) needed_.given[start] = {definition.is_global ? full : own_name, given->value->span};
    if (!is_declared) needed_.given_globals.push_back({full, given->value->span});
    return given;
  }
  values_.require_unchanged(definition, name, use);
  if (is_declared) needed_.declarations.insert(start);
  return &definition;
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

}  // namespace percuda
