#pragma once

#include "classifier/cross_validation.h"

// Probabilities by temperature scaling (Guo and others 2017):
//
//     P(c) ∝ exp(−sharpness · residual_c)
//
// If examples have weights, a class of n examples with the total weight W gains the log-odds
// size_bias · ln n + ln W. The first term takes out what the method gives large classes, and the
// second is the prior that was asked for (logit adjustment; Menon and others 2021).
namespace gr::sparsefusion::classification {

/// Fits the settings' sharpness and size_bias to the held-out verdicts, by maximum likelihood.
void calibrate(const model& taught, const validation& held, classifier_settings& settings);

/// Per class, what those log-odds add to its residual: at least 0. Empty if weights are all alike.
std::vector<double> prior_residuals(const model& taught, const classifier_settings& settings);

/// exp(logits), scaled to a sum of 1.
std::vector<double> softmax(std::vector<double> logits);

} // namespace gr::sparsefusion::classification
