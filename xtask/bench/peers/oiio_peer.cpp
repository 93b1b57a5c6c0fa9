// Times OpenImageIO's TextureSystem on the ground plane of `aalab bench filters`, and prints one JSON
// line for each filter. It writes their pictures, and a supersampled one to score them against.
//
// Usage: oiio_peer TEXTURE FOLDER
//
// The pictures are FOLDER/FILTER.f32 and FOLDER/supersampled.f32, as rows of RGB floats.

#include <OpenImageIO/fmath.h>
#include <OpenImageIO/imagebuf.h>
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/texture.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <set>
#include <string>
#include <vector>

using namespace OIIO;

namespace {

constexpr int kWidth = 1024, kHeight = 768, kPixels = kWidth * kHeight, kChannels = 3;
constexpr int kBatch = Tex::BatchWidth, kRepeats = 3;
// A pixel is cut into kFine x kFine smaller ones, and into kGrid x kGrid strata.
constexpr int kFine = 4, kGrid = 32, kStrata = kGrid / kFine;
using Pixels = std::vector<float>;  // Interleaved RGB.

[[noreturn]] void fail(const std::string& message) {
    std::fprintf(stderr, "%s\n", message.c_str());
    std::exit(1);
}

struct Footprint {
    double u, v, dudx, dvdx, dudy, dvdy;
};

Footprint ground_plane(double x, double y) {
    const double r = 1 / (y + 32), a = x - 512;
    const double u = (0.8 * a - 614.4) * r, v = (0.6 * a + 819.2) * r;
    return {u, v, 0.8 * r, 0.6 * r, -u * r, -v * r};
}

// The lookups of kBatch neighbouring pixels, computed before any timing starts.
struct alignas(Tex::BatchAlign) Batch {
    float u[kBatch], v[kBatch], dudx[kBatch], dvdx[kBatch], dudy[kBatch], dvdy[kBatch];
};

std::vector<Batch> workload() {
    std::vector<Batch> batches(kPixels / kBatch);
    for (int pixel = 0; pixel < kPixels; ++pixel) {
        const Footprint f = ground_plane(pixel % kWidth + 0.5, pixel / kWidth + 0.5);
        Batch& b = batches[pixel / kBatch];
        const int i = pixel % kBatch;
        b.u[i] = f.u, b.dudx[i] = f.dudx, b.dudy[i] = f.dudy;
        b.v[i] = f.v, b.dvdx[i] = f.dvdx, b.dvdy[i] = f.dvdy;
    }
    return batches;
}

ImageBuf load_rgb(const char* path) {
    ImageBuf file(path);
    if (!file.read(0, 0, true, TypeDesc::UINT8)) fail(file.geterror());
    const int step = file.nchannels() >= kChannels ? 1 : 0;
    return ImageBufAlgo::channels(file, kChannels, {0, step, 2 * step});
}

// SplitMix64, as a double in [0, 1).
double next_random(uint64_t& state) {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return ((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

// Box-filters level-0 bilinear lookups over each small pixel, without using the TextureSystem.
Pixels supersampled(const ImageBuf& image) {
    const int w = image.spec().width, h = image.spec().height;
    const auto* texels = static_cast<const uint8_t*>(image.localpixels());
    Pixels fine(kPixels * kFine * kFine * kChannels);
    for (int pixel = 0; pixel < kPixels; ++pixel) {
        uint64_t state = pixel;
        for (int row = 0; row < kGrid; ++row) {
            for (int column = 0; column < kGrid; ++column) {
                const double x = pixel % kWidth + (column + next_random(state)) / kGrid;
                const double y = pixel / kWidth + (row + next_random(state)) / kGrid;
                const Footprint f = ground_plane(x, y);
                // Shifted by one period so that truncation rounds down.
                const double s = (f.u - std::floor(f.u) + 1) * w - 0.5;
                const double t = (f.v - std::floor(f.v) + 1) * h - 0.5;
                const int i = int(s), j = int(t);
                const double fs = s - i, ft = t - j;
                const int left = i % w * kChannels, right = (i + 1) % w * kChannels;
                const uint8_t* top = texels + j % h * w * kChannels;
                const uint8_t* bottom = texels + (j + 1) % h * w * kChannels;
                const int fine_x = pixel % kWidth * kFine + column / kStrata;
                const int fine_y = pixel / kWidth * kFine + row / kStrata;
                float* mean = &fine[(fine_y * kWidth * kFine + fine_x) * kChannels];
                for (int c = 0; c < kChannels; ++c)
                    mean[c] += ((1 - ft) * ((1 - fs) * top[left + c] + fs * top[right + c]) +
                                ft * ((1 - fs) * bottom[left + c] + fs * bottom[right + c])) /
                               (255.0 * kStrata * kStrata);
            }
        }
    }
    return fine;
}

void save(const std::string& path, const Pixels& pixels) {
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(float));
    if (!file.flush()) fail("cannot write " + path);
}

// CPU nanoseconds per lookup in the best pass; the first pass also fills the tile cache.
template <class Pass>
double best_ns(Pass pass) {
    double best = INFINITY;
    for (int repeat = 0; repeat <= kRepeats; ++repeat) {
        const std::clock_t start = std::clock();
        pass();
        best = std::min(best, double(std::clock() - start));
    }
    return best / CLOCKS_PER_SEC * 1e9 / kPixels;
}

struct Filter {
    const char* name;
    Tex::MipMode mip;
    Tex::InterpMode interpolation;
    int max_anisotropy;
    float width;  // Multiplies the derivatives.
    const char* prefilter;
};

// `aniso_narrow` has the width that suits a box best. `aniso_sharp` has the width, interpolation and
// prefilter that come closest to the ideal picture.
constexpr Filter kFilters[] = {
    {"bilinear", Tex::MipMode::NoMIP, Tex::InterpMode::Bilinear, 32, 1, "box"},
    {"trilinear", Tex::MipMode::Trilinear, Tex::InterpMode::Bilinear, 32, 1, "box"},
    {"aniso_default", Tex::MipMode::Default, Tex::InterpMode::SmartBicubic, 32, 1, "box"},
    {"aniso_narrow", Tex::MipMode::Aniso, Tex::InterpMode::Bilinear, 1024, 0.625, "box"},
    {"aniso_sharp", Tex::MipMode::Aniso, Tex::InterpMode::Bicubic, 1024, 0.75, "lanczos3"},
};

void make_mipmap(const ImageBuf& image, const char* prefilter, const std::string& path) {
    ImageSpec config;  // Float texels in one tile per level: the fastest layout overall.
    config.set_format(TypeDesc::FLOAT);
    config.tile_width = config.tile_height =
        std::max(16, ceil2(std::max(image.spec().width, image.spec().height)));
    config.attribute("maketx:filtername", prefilter);
    if (!ImageBufAlgo::make_texture(ImageBufAlgo::MakeTxTexture, image, path, config))
        fail(OIIO::geterror());
}

Pixels measure(TextureSystem& system, ustring file, const Filter& filter,
               const std::vector<Batch>& batches) {
    auto* thread = system.get_perthread_info();
    auto* handle = system.get_texture_handle(file, thread);
    Pixels image(kPixels * kChannels), planar(kPixels * kChannels);
    bool ok = true;

    TextureOpt single;
    single.swrap = single.twrap = TextureOpt::WrapPeriodic;
    single.mipmode = TextureOpt::MipMode(filter.mip);
    single.interpmode = TextureOpt::InterpMode(filter.interpolation);
    single.anisotropic = filter.max_anisotropy;
    single.swidth = single.twidth = filter.width;
    const double single_ns = best_ns([&] {
        float* out = image.data();
        for (const Batch& b : batches)
            for (int i = 0; i < kBatch; ++i, out += kChannels)
                ok &= system.texture(handle, thread, single, b.u[i], b.v[i], b.dudx[i], b.dvdx[i],
                                     b.dudy[i], b.dvdy[i], kChannels, out);
    });

    TextureOptBatch wide;
    wide.swrap = wide.twrap = Tex::Wrap::Periodic;
    wide.mipmode = filter.mip;
    wide.interpmode = filter.interpolation;
    wide.anisotropic = filter.max_anisotropy;
    for (float* blur : {wide.sblur, wide.tblur, wide.rblur}) std::fill_n(blur, kBatch, 0.0f);
    for (float* width : {wide.swidth, wide.twidth, wide.rwidth})
        std::fill_n(width, kBatch, filter.width);
    const double batched_ns = best_ns([&] {
        float* out = planar.data();
        for (const Batch& b : batches) {
            ok &= system.texture(handle, thread, wide, Tex::RunMaskOn, b.u, b.v, b.dudx, b.dvdx,
                                 b.dudy, b.dvdy, kChannels, out);
            out += kBatch * kChannels;
        }
    });

    if (!ok) fail(system.geterror());
    std::printf("{\"filter\": \"%s\", \"single_ns\": %.1f, \"batched_ns\": %.1f}\n", filter.name,
                single_ns, batched_ns);
    return image;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) fail("usage: oiio_peer TEXTURE FOLDER");
    OIIO::attribute("threads", 1);
    const ImageBuf image = load_rgb(argv[1]);
    const std::string folder = std::string(argv[2]) + "/";
    save(folder + "supersampled.f32", supersampled(image));

    const std::vector<Batch> batches = workload();
    TextureSystem* system = TextureSystem::create();
    std::set<std::string> mipmaps;
    for (const Filter& filter : kFilters) {
        const std::string mipmap = folder + filter.prefilter + ".tx";
        if (mipmaps.insert(mipmap).second) make_mipmap(image, filter.prefilter, mipmap);
        save(folder + filter.name + ".f32", measure(*system, ustring(mipmap), filter, batches));
    }
    TextureSystem::destroy(system);
}
