#pragma once

#include <cstdio>
#include <string>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/image/picture.hpp>

namespace halogen::tool {

/// An MP4 or GIF file, which ffmpeg encodes. It appears whole or not at all. Failures throw Error.
class Movie {
public:
    Movie(const std::string& path, double frames_per_second);
    Movie(const Movie&) = delete;
    Movie& operator=(const Movie&) = delete;
    ~Movie();

    /// All pictures must have one size.
    void add(const detail::Picture& picture);
    void finish();

private:
    void start();
    /// Waits for ffmpeg, and throws if it has failed.
    void close();

    std::string path_, ffmpeg_;
    double frames_per_second_;
    int width_ = 0, height_ = 0;
    std::unique_ptr<detail::PendingFile> file_;
    std::FILE* pipe_ = nullptr;
};

}  // namespace halogen::tool
