#pragma once

#include <deque>

#include "src/loops/plan.hpp"
#include "src/loops/sorts.hpp"

namespace percuda::loops {

struct LoopReport {
  std::vector<Span> sites;
  bool is_parallel;
  std::string reason;
  std::vector<std::string> details;
  std::optional<std::size_t> plan;
};

struct Offers {
  core::Kernel host;  // With each loop that has a plan inside an Offer.
  std::deque<Plan> plans;
  std::vector<Sorting> sortings;  // Their offers are numbered after those of the plans.
  std::vector<LoopReport> loops;
};

struct OfferOptions {
  bool is_eager = false;    // Even a loop of two trips is offered.
  Values* known = nullptr;  // The values of the inputs, for verdicts on one call.
};

// Where the text has what the loop stands for.
std::vector<Span> sites_of(const Stmt& loop);

Offers make_offers(const core::Kernel& kernel, const OfferOptions& options);

}  // namespace percuda::loops
