#pragma once

// A program that rank 0 starts inherits the launcher's variables, and must not take itself for rank 0.

namespace percuda::mpi {

void mark_as_leader();
bool descends_from_leader();

}  // namespace percuda::mpi
