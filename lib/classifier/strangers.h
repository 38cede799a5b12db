#pragma once

#include "classifier/contest.h"

namespace gr::sparsefusion::classification {

/// The strangeness that parts known events from strangers under the leader's settings, from
/// rehearsals of both on the examples.
double stranger_threshold(contest& best);

} // namespace gr::sparsefusion::classification
