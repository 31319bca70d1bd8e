#include "src/syntax/tree.hpp"

#include <algorithm>

namespace percuda::syntax {

std::vector<Node> Node::children() const {
  std::vector<Node> nodes;
  for (std::size_t end = index_; end > entry().first; end = tree_->entries[end - 1].first) {
    nodes.emplace_back(*tree_, end - 1);
  }
  std::reverse(nodes.begin(), nodes.end());
  return nodes;
}

std::vector<Node> Node::items() const { return is(Kind::Comma) ? children() : std::vector<Node>{*this}; }

}  // namespace percuda::syntax
