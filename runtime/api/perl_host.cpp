#include "runtime/api/perl_host.hpp"

#include <map>
#include <utility>
#include <vector>

#include "runtime/api/boundary.hpp"
#include "runtime/api/handles.hpp"
#include "src/driver/read_options.hpp"
#include "src/lower/shapes.hpp"
#include "src/syntax/children.hpp"
#include "src/syntax/listing.hpp"

namespace percuda::api {
namespace {

// Gives each draft its listing.
class ListingHost final : public Host {
 public:
  explicit ListingHost(PerlHost& perl) : perl_(perl) {}

  HostSub kernel() {
    HostSub sub = completed(perl_.kernel(), perl_.options());
    const ast::Attribute* const attribute = sub.tree ? kernel_attribute(*sub.tree) : nullptr;
    is_grid_ = attribute && !read_options(*attribute).size.empty();
    return sub;
  }

  HostAnswer look_up(HostScope scope, std::string_view name) override {
    HostAnswer answer = perl_.look_up(scope, name, is_grid_);
    if (auto* sub = std::get_if<HostSub>(&answer)) return completed(std::move(*sub), std::nullopt);
    return answer;
  }

  std::vector<std::string> classes_with(const std::string& method) override {
    return perl_.classes_with(method);
  }
  std::string package_of(HostScope scope) override { return perl_.package_of(scope); }
  std::optional<HostOffer> offer() override { return is_grid_ ? std::nullopt : std::optional(perl_.offer()); }

  std::vector<runtime::PerlText> take_texts() { return std::move(texts_); }

 private:
  HostSub completed(HostSub sub, const std::optional<std::string>& options) {
    const auto [known, is_new] = trees_.try_emplace(sub.scope);
    if (is_new && sub.tree) {
      const auto listing = std::make_shared<const syntax::Listing>(sub.file, sub.tree, options);
      known->second = {listing, &listing->sub()};
      texts_.push_back({sub.file, listing->source().line_of(0), std::string(listing->source().text())});
    } else if (is_new) {
      texts_.push_back({sub.file, sub.first_line, sub.text});
    }
    sub.tree = known->second;
    return sub;
  }

  PerlHost& perl_;
  bool is_grid_ = false;
  std::map<HostScope, ast::SubPtr> trees_;
  std::vector<runtime::PerlText> texts_;
};

}  // namespace
}  // namespace percuda::api

percuda_status percuda_private_kernel_from_perl(percuda::PerlHost& host, percuda_kernel** kernel,
                                                percuda::KernelFacts& facts, percuda_error** error) {
  using namespace percuda;
  return api::guarded(error, api::deep_stack, [&] {
    api::ListingHost names(host);
    const HostSub sub = names.kernel();
    std::unique_ptr<percuda_kernel> made(new percuda_kernel{
        runtime::Runner(sub, names, {}), names.take_texts(), {}, /*is_called_from_perl=*/true});
    if (made->runner.is_plain())
      facts = {made->runner.data_uses(), !sub.tree || core::keeps_using_arguments(*sub.tree, true),
               made->runner.statement_count()};
    *kernel = made.release();
  });
}

percuda::machine::CodeSpace* percuda_private_new_code_space() {
  return percuda::machine::new_code_space().release();
}

void percuda_private_for_each_chunk(std::int64_t total, std::int64_t grain,
                                    percuda::FunctionRef<void(std::int64_t, std::int64_t, int)> body,
                                    percuda::threads::Dealing dealing,
                                    const std::function<void()>& meanwhile) {
  try {
    percuda::threads::count();
  } catch (const percuda::Error&) {
    return body(0, total, 0);  // The run itself reports a bad PERCUDA_THREADS.
  }
  percuda::threads::for_each_chunk(total, grain, body, dealing, meanwhile);
}
