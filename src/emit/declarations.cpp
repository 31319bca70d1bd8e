#include "src/emit/declarations.hpp"

#include <algorithm>

#include "src/ir/walk.hpp"

namespace percuda::emit {
namespace {

// A statement, and the block that it is in.
struct Step {
  const ir::Block* block;
  const ir::Stmt* stmt;
};

struct Mentions {
  std::vector<Step> path;  // To the first statement that holds them all, or is followed by the rest.
  bool starts_with_assignment = false;
  int assignments = 0;
};

bool has_results(const ir::Stmt& stmt) { return stmt.as<ir::Perform>() || stmt.as<ir::Call>(); }

void find_mentions(const ir::Block& block, std::vector<Step>& path,
                   std::map<ir::VariableId, Mentions>& found) {
  const auto mention = [&](ir::VariableId variable, bool is_assignment) {
    Mentions& mentions = found.try_emplace(variable, Mentions{path, is_assignment}).first->second;
    const auto parting =
        std::mismatch(mentions.path.begin(), mentions.path.end(), path.begin(), path.end(),
                      [](const Step& one, const Step& other) { return one.block == other.block; })
            .first;
    mentions.starts_with_assignment &= parting == mentions.path.end();
    mentions.path.erase(parting, mentions.path.end());
    mentions.assignments += is_assignment ? 1 : 0;
  };
  const auto mention_reads = [&](const ir::ExprPtr& root) {
    ir::for_each_node(root, [&](const ir::ExprPtr& expr) {
      if (const auto* named = expr->as<ir::Read>()) mention(named->variable, false);
    });
  };
  for (const ir::Stmt& stmt : block) {
    path.push_back({&block, &stmt});
    // An update's value is printed after its body, in the same braces.
    const auto* update = stmt.as<ir::Update>();
    const bool has_body = update && !update->body.empty();
    ir::for_each_expr(stmt, [&](const ir::ExprPtr& root) {
      if (!has_body || &root != &update->value) mention_reads(root);
    });
    if (const auto* assign = stmt.as<ir::Assign>()) mention(assign->variable, true);
    if (has_results(stmt)) {
      for (const ir::VariableId result : ir::variables_set_by(stmt)) mention(result, false);
    }
    ir::for_each_block(stmt, [&](const ir::Block& inner) { find_mentions(inner, path, found); });
    if (has_body) {
      path.push_back({&update->body, &update->body.back()});
      mention_reads(update->value);
      path.pop_back();
    }
    path.pop_back();
  }
}

}  // namespace

Declarations place_declarations(const ir::Kernel& kernel) {
  return place_declarations(kernel, kernel.body, {});
}

Declarations place_declarations(const ir::Kernel& kernel, const ir::Block& block,
                                const std::set<ir::VariableId>& given) {
  std::vector<Step> path;
  std::map<ir::VariableId, Mentions> found;
  find_mentions(block, path, found);

  std::vector<bool> is_declared(kernel.variables.size());
  for (const ir::Input& input : kernel.inputs) is_declared[index_of(input.variable)] = true;
  ir::for_each_stmt(block, [&](const ir::Stmt& stmt) {
    for (const ir::VariableId set : ir::variables_set_by(stmt)) {
      is_declared[index_of(set)] = !stmt.as<ir::Assign>() && !has_results(stmt);
    }
  });

  Declarations declarations;
  for (const auto& [variable, mentions] : found) {
    if (is_declared[index_of(variable)] || given.contains(variable)) continue;
    if (mentions.starts_with_assignment) {
      declarations.by_assignment[mentions.path.back().stmt] = mentions.assignments == 1;
      continue;
    }
    // An array that starts as undef has no first assignment to keep it outside the loop that carries it.
    const auto place = std::holds_alternative<ir::ArrayType>(kernel[variable].type)
                           ? std::find_if(mentions.path.begin(), mentions.path.end() - 1,
                                          [](const Step& step) {
                                            return step.stmt->as<ir::Loop>() || step.stmt->as<ir::For>();
                                          })
                           : mentions.path.end() - 1;
    declarations.before[place->stmt].push_back(variable);
  }
  return declarations;
}

}  // namespace percuda::emit
