#include "src/syntax/parse.hpp"

#include "src/syntax/build.hpp"
#include "src/syntax/match.hpp"

namespace percuda {

ast::Block parse_file(const Source& source) {
  const syntax::Tree tree = syntax::match_file(source);
  return syntax::build_block(syntax::Node::last_of(tree));
}

ast::SubPtr parse_leading_sub(const Source& source) {
  const syntax::Tree tree = syntax::match_leading_sub(source);
  return syntax::build_sub(syntax::Node::last_of(tree));
}

}  // namespace percuda
