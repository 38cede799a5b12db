#pragma once

#include "detection/band.h"
#include "detection/series.h"

namespace gr::sparsefusion::events {

/// Something that stands out of one slice's spectrum.
struct peak {
    band where;    ///< the bins within 13 dB of its top
    float density; ///< the power per bin at its top
    float power;   ///< over the band, less the noise
    bool is_foot;  ///< it touches a denser peak with more power, and may be just its skirts
};

/// Finds the peaks of a spectrum, without the skirts and sidelobes of stronger ones.
class peak_finder
{
public:
    static constexpr size_t most_peaks = 64;

    explicit peak_finder(int bins);

    /// The peaks above `floor`, the densest first, valid until the next call. Allocates nothing.
    const std::vector<peak>& find(const float* spectrum, float floor);

private:
    int bins() const { return static_cast<int>(d_smooth.size()); }
    void list_summits(const float* spectrum, float threshold);
    bool is_masked(int bin) const;
    float ground(int summit, int direction, float floor) const;
    int reach(int summit, int direction, int width, float floor) const;
    void claim(const band& where, float density, float floor);

    series d_smooth;
    std::vector<char> d_claimed;
    std::vector<int> d_summits;
    std::vector<peak> d_peaks;
};

} // namespace gr::sparsefusion::events
