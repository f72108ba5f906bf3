#include "movie.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

#include "files.hpp"
#include "setup/toolchain.hpp"

namespace halogen::tool {

using namespace detail;

Movie::Movie(const std::string& path, double frames_per_second)
    : path_(path), ffmpeg_(find_program("ffmpeg")), frames_per_second_(frames_per_second) {
    if (!(frames_per_second >= 0.01 && frames_per_second <= 100))
        throw InputError(
            fmt::format("--fps is {}, but must be from 0.01 to 100", frames_per_second));
    if (ffmpeg_.empty())
        throw InputError(
            "a film needs ffmpeg, which is not on the PATH: install the package ffmpeg, or draw "
            "the frames with -o NAME.png");
    writing_to(path_, nullptr, [&] { file_ = std::make_unique<PendingFile>(path_); });
}

Movie::~Movie() {
    if (pipe_ != nullptr) pclose(pipe_);
}

void Movie::start() {
    // A GIF has a palette for each frame, as one for all would keep all of them in memory. Players
    // want an MP4 in YUV 4:2:0, which needs even sides.
    const char* const encoding =
        extension_of(path_) == ".gif"
            ? "-vf 'split[a][b];[a]palettegen=stats_mode=single:reserve_transparent=0[p];"
              "[b][p]paletteuse=new=1:dither=none' -f gif"
            : "-vf 'pad=ceil(iw/2)*2:ceil(ih/2)*2' -pix_fmt yuv420p -movflags +faststart -f mp4";
    const std::string command = fmt::format(
        "exec {} -v error -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {} -i - {} "
        "-y {}",
        shell_word(ffmpeg_), width_, height_, frames_per_second_, encoding,
        shell_word("file:" + file_->path().string()));
    std::signal(SIGPIPE, SIG_IGN);
    pipe_ = popen(command.c_str(), "w");  // NOLINT(bugprone-command-processor): it is all quoted.
    if (pipe_ == nullptr) throw Error(fmt::format("cannot start ffmpeg: {}", std::strerror(errno)));
}

void Movie::add(const Picture& picture) {
    if (pipe_ == nullptr) {
        width_ = picture.width;
        height_ = picture.height;
        start();
    }
    if (picture.width != width_ || picture.height != height_)
        throw InputError("the snapshots hold different cells, and so make no film");
    const std::size_t count = picture.pixels.size();
    if (std::fwrite(picture.pixels.data(), sizeof(Rgb), count, pipe_) == count) return;
    close();
    throw Error("ffmpeg ended before it had all of " + path_);
}

void Movie::close() {
    if (pclose(std::exchange(pipe_, nullptr)) != 0) throw Error("ffmpeg could not write " + path_);
}

void Movie::finish() {
    close();
    writing_to(path_, nullptr, [&] { file_->commit(); });
}

}  // namespace halogen::tool
