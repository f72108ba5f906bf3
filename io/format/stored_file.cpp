#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>
#include <halogen/io/format/checksum.hpp>
#include <halogen/io/format/hdf5/types.hpp>
#include <halogen/io/format/header_io.hpp>
#include <halogen/io/format/stored_file.hpp>
#include <halogen/io/format/sums_header.hpp>

namespace halogen::detail {
namespace {

namespace fs = std::filesystem;

constexpr Index verify_bytes = Index{4} << 20;
/// Holds a row of chunks, so that reading a compressed field in slabs inflates each chunk once.
constexpr std::size_t read_cache_bytes = std::size_t{32} << 20;

/// Runs `work` under the HDF5 lock, and blames what it throws on the file.
template <class Work>
void reading(const fs::path& path, Work work) {
    try {
        const h5::Lock lock;
        work();
    } catch (const NewerFormat& error) {
        throw NewerFormat(fmt::format("{}: {}", path.string(), error.what()));
    } catch (const Error& error) {
        throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

}  // namespace

struct StoredFile::Impl {
    fs::path path;
    FileHeader header;
    std::optional<SumsHeader> sums;
    h5::Handle file;
    /// Only the field last read stays open, as each open dataset has a cache of its own.
    h5::Handle dataset;
    int open_field = -1;
    Stack stack;
    int first_member = 0;

    hid_t open(int field) {
        if (field == open_field) return dataset;
        const h5::Handle access(H5Pcreate(H5P_DATASET_ACCESS), "make a property list");
        // With 1 in place of 0.75, HDF5 would never evict a chunk that was only partly read.
        h5::check(H5Pset_chunk_cache(access, 10007, read_cache_bytes, 0.75), "size a cache");
        dataset = h5::Handle(H5Dopen2(file, header.fields.at(field).path().c_str(), access),
                             "open a field");
        open_field = field;
        return dataset;
    }
};

StoredFile::StoredFile(const fs::path& path, bool takes_sums) : impl_(std::make_unique<Impl>()) {
    impl_->path = path;
    reading(path, [&] {
        std::error_code failure;
        const auto bytes = static_cast<Index>(fs::file_size(path, failure));
        if (failure) throw Error(failure.message());
        if (bytes == 0) throw Error("the file is empty");
        impl_->file = h5::open_file(path);
        if (takes_sums && holds_sums(impl_->file))
            impl_->sums = read_sums_header(impl_->file, impl_->header);
        else
            impl_->header = read_header(impl_->file, bytes);
        impl_->stack = impl_->header.stack();
    });
}

StoredFile::StoredFile(StoredFile&&) noexcept = default;
StoredFile& StoredFile::operator=(StoredFile&&) noexcept = default;
StoredFile::~StoredFile() = default;

const fs::path& StoredFile::path() const { return impl_->path; }
const FileHeader& StoredFile::header() const { return impl_->header; }

void StoredFile::choose_member(int member) {
    RunRecord& record = impl_->header.record;
    if (member < 0 || member >= record.members)
        throw InputError(fmt::format("{} has {}, and so no member {}", path().string(),
                                     counted(record.members, "member"), member));
    record = record.of_member(member);
    impl_->first_member = member;
}

bool StoredFile::shows_all() const { return header().stack() == impl_->stack; }

const SumsHeader* StoredFile::sums() const { return impl_->sums ? &*impl_->sums : nullptr; }

void StoredFile::choose_frequency(int index) {
    if (impl_->sums) impl_->sums->chosen = index;
}

int StoredFile::find(std::string_view name) const {
    const auto& fields = header().fields;
    return Schema{.model = path().string(), .fields = {fields.begin(), fields.end()}}.find(name);
}

void StoredFile::read(int field, const Box& box, void* out) const {
    if (impl_->sums) return read(field, box, {1, 1, 1}, out);
    read_stack(field, impl_->stack.place(box, impl_->first_member), out);
}

void StoredFile::read(int field, const Box& box, Coord stride, void* out) const {
    if (box.empty()) return;
    const StoredField& info = header().fields.at(field);
    const int dims = header().record.geometry.dims;
    const Coord low = impl_->stack.place(box.low, impl_->first_member);
    Coord samples;
    for (int axis = 0; axis < 3; ++axis) samples[axis] = (box.size()[axis] - 1) / stride[axis] + 1;
    h5::Shape start = h5::shape_of(impl_->stack.within(low), dims);
    h5::Shape count = h5::shape_of(samples, dims), steps = h5::shape_of(stride, dims);
    const auto lead_with = [&](int index) {
        start.insert(start.begin(), index);
        count.insert(count.begin(), 1);
        steps.insert(steps.begin(), 1);
    };
    if (impl_->stack.members > 0) lead_with(impl_->stack.member_at(low));
    if (sums() != nullptr && !sums()->frequencies.empty()) lead_with(sums()->chosen);
    reading(path(), [&] {
        const hid_t dataset = impl_->open(field);
        const h5::Shape whole = h5::dataset_shape(dataset);
        count.insert(count.end(), whole.begin() + std::ssize(count), whole.end());
        start.resize(whole.size(), 0);
        steps.resize(whole.size(), 1);
        h5::check(H5Dread(dataset, h5::number_type(info), h5::make_space(count),
                          h5::select(dataset, start, count, steps), H5P_DEFAULT, out),
                  fmt::format("read the field '{}'", info.name));
    });
}

void StoredFile::read_stack(int field, const Box& box, void* out) const {
    if (box.empty()) return;
    const StoredField& info = header().fields.at(field);
    reading(path(), [&] {
        const hid_t dataset = impl_->open(field);
        const auto [memory, file] =
            h5::select_box(dataset, header().record.geometry.dims, impl_->stack, box);
        h5::check(H5Dread(dataset, h5::number_type(info), memory, file, H5P_DEFAULT, out),
                  fmt::format("read the field '{}'", info.name));
    });
}

std::uint64_t StoredFile::checksum(int field, int part, int parts) const {
    const StoredField& info = header().fields.at(field);
    const Box whole = impl_->stack.span({{}, header().size}, impl_->stack.all());
    const Index cells = std::min(std::max<Index>(verify_bytes / info.cell_bytes(), 1),
                                 ceil_div<Index>(whole.count(), parts));
    std::vector<std::byte> buffer(cells * info.cell_bytes());
    std::uint64_t sum = 0;
    Index turn = 0;
    for_each_slab(whole, cells, [&](const Box& slab) {
        if (turn++ % parts != part) return;
        read_stack(field, slab, buffer.data());
        sum += checksum_box(info, whole.high, slab, buffer.data());
    });
    return sum;
}

std::optional<FileHeader> readable_header(const fs::path& path) {
    try {
        return StoredFile(path).header();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::string file_name(FileKind kind, Index step) {
    return fmt::format("{}_{:08}.hdf", kind_name(kind), step);
}

std::vector<ListedFile> list_files(const fs::path& folder, FileKind kind) {
    std::vector<ListedFile> files;
    std::error_code failure;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        const std::string name = entry->path().filename();
        Index step = -1;
        std::from_chars(name.data() + (name.find('_') + 1), name.data() + name.size(), step);
        if (step >= 0 && name == file_name(kind, step)) files.push_back({step, entry->path()});
    }
    if (failure && failure != std::errc::no_such_file_or_directory)
        throw InputError(
            fmt::format("cannot read the folder {}: {}", folder.string(), failure.message()));
    std::sort(files.begin(), files.end(), [](auto& a, auto& b) { return a.step < b.step; });
    return files;
}

}  // namespace halogen::detail
