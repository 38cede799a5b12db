#pragma once

/// Marks what the library exports. All else is hidden.
#define SPARSEFUSION_API __attribute__((visibility("default")))
