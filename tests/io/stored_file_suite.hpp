#pragma once

#include <random>

#include <halogen/io/format/checksum.hpp>
#include <halogen/io/format/hdf5/attributes.hpp>
#include <halogen/io/format/hdf5/scales.hpp>

#include "folder_suite.hpp"

class StoredFileSuite : public TestSuite {
public:
    /// The terms of zeros are SplitMix64's first outputs for the seed 0.
    void test_checksum_terms() {
        const std::array<std::uint16_t, 2> zeros{};
        TS_ASSERT_EQUALS(checksum_run(ScalarType::u16, zeros.data(), 0, 1), 0xe220a8397b1dcdaf);
        TS_ASSERT_EQUALS(checksum_run(ScalarType::u16, zeros.data(), 1, 2),
                         0x6e789e6aa1b965f4 + 0x06c45d188009454f);
    }

    void test_checksums_see_order_and_signed_zeros_but_only_one_nan() {
        assert_distinctions<float>();
        assert_distinctions<double>();
    }

    void test_shares_of_a_checksum_add_up() {
        const StoredFile file(HALOGEN_IO_FIXTURE);
        for (const int parts : {1, 2, 7, 300}) {
            std::uint64_t sum = 0;
            for (int part = 0; part < parts; ++part) sum += file.checksum(1, part, parts);
            TS_ASSERT_EQUALS(sum, file.header().fields[1].checksum);
        }
    }

    /// Some bytes are padding, or serve only other readers.
    void test_a_changed_byte_is_noticed_or_changes_nothing() {
        const std::string good = contents(HALOGEN_IO_FIXTURE),
                          expected = digest(HALOGEN_IO_FIXTURE);
        std::mt19937 random(1);
        int noticed = 0;
        for (int trial = 0; trial < 400; ++trial) {
            std::string bytes = good;
            char& victim = bytes[random() % bytes.size()];
            victim = static_cast<char>(victim ^ (1 + random() % 255));
            const fs::path path = checkpoint(trial);
            put(path, bytes);
            const std::string found = digest(path);
            noticed += found.empty() ? 1 : 0;
            TS_ASSERT(found.empty() || found == expected);
        }
        TS_ASSERT_LESS_THAN(200, noticed);
    }

    void test_foreign_and_cut_files_get_a_message() {
        const fs::path path = checkpoint(1);
        ASSERT_REFUSED(InputError, StoredFile{path}, "No such file");
        ASSERT_REFUSED(InputError, StoredFile{folder}, "Is a directory");
        put(path, "step,time\n");
        ASSERT_REFUSED(InputError, StoredFile{path}, "00000001.hdf: cannot open it as HDF5");
        const std::string good = contents(HALOGEN_IO_FIXTURE);
        for (std::size_t length = 0; length < good.size(); length = length * 2 + 7) {
            put(path, good.substr(0, length));
            TS_ASSERT_THROWS(StoredFile{path}, const InputError&);
        }
        const h5::Lock lock;
        h5::create_file(path).close();
        ASSERT_REFUSED(InputError, StoredFile{path}, "not a Halogen snapshot");
    }

    void test_missing_attributes_and_absurd_sizes_get_a_message() {
        const h5::Lock lock;
        for (const char* object : {".", "halogen", "drift"}) {
            const h5::Handle original(
                H5Oopen(h5::open_file(HALOGEN_IO_FIXTURE), object, H5P_DEFAULT), "open");
            for (const std::string& name : h5::attribute_names(original)) {
                if (name == "DIMENSION_LIST" || name == "type") continue;
                const auto remove = [&](hid_t file) {
                    H5Adelete_by_name(file, object, name.c_str(), H5P_DEFAULT);
                };
                ASSERT_REFUSED(InputError, open_changed(remove), ("'" + name + "'").c_str());
            }
        }
        const auto resize = [](Coord size) {
            return [size](hid_t file) {
                for (const char* name : {"size", "grid_size"})
                    h5::write_vec(h5::open_group(file, "halogen"), name, 2, size);
                H5Ldelete(file, "height", H5P_DEFAULT);
                if (size.x < 0) return;
                h5::write_text(
                    h5::create_dataset(file, "height", H5T_NATIVE_DOUBLE, h5::shape_of(size, 2)),
                    "role", "cell");
            };
        };
        ASSERT_REFUSED(InputError, open_changed(resize({-4, 13})), "size in x is -4");
        ASSERT_REFUSED(InputError, open_changed(resize({1 << 30, 1 << 30})), "does not fit");
        ASSERT_REFUSED(InputError, open_changed(resize({1 << 20, 1 << 20})), "cannot hold");
        ASSERT_REFUSED(InputError, open_changed(resize({13, 19})), "'height' is damaged");
    }

    void test_files_are_listed_by_step() {
        for (const char* name :
             {"snapshot_100000000.hdf", "snapshot_99999999.hdf", "snapshot_5.hdf",
              "snapshot_00000005.hdf.old", "checkpoint_00000001.hdf", "notes"})
            put(folder / name, "");
        const auto files = list_files(folder, FileKind::snapshot);
        TS_ASSERT_EQUALS(files.size(), 2);
        TS_ASSERT_EQUALS(files.at(0).step, 99'999'999);
        TS_ASSERT_EQUALS(files.at(1).step, 100'000'000);
    }

private:
    template <class T>
    static void assert_distinctions() {
        using Limits = std::numeric_limits<T>;
        const auto sum = [](T a, T b) {
            return checksum_run(scalar_type_of<T>(), std::array{a, b}.data(), 0, 2);
        };
        TS_ASSERT_DIFFERS(sum(1, 2), sum(2, 1));
        TS_ASSERT_DIFFERS(sum(1, T{0}), sum(1, -T{0}));
        TS_ASSERT_DIFFERS(sum(1, Limits::infinity()), sum(1, Limits::quiet_NaN()));
        TS_ASSERT_EQUALS(sum(1, Limits::quiet_NaN()), sum(1, -Limits::signaling_NaN()));
    }

    /// All that a restart would take from the file; empty if it is refused.
    static std::string digest(const fs::path& path) {
        try {
            const StoredFile file(path);
            const RunRecord& record = file.header().record;
            std::ostringstream out;
            out << std::hexfloat << file.header().model << record.step << record.seed
                << record.time() << boundaries_text(record.boundaries, 2)
                << record.geometry.centre({3, 0}).x << record.geometry.centre({0, 3}).y;
            for (const auto& [name, value, by_member] : record.parameters)
                out << name << value.text();
            for (const std::byte byte : record.tables.at(0).bytes())
                out << static_cast<int>(byte) << ' ';
            for (int i = 0; i < std::ssize(file.header().fields); ++i) {
                if (!file.verifies(i)) return "";
                for (const std::byte byte : stored_field(file, i)) out << static_cast<char>(byte);
            }
            return out.str();
        } catch (const InputError&) {
            return "";
        }
    }

    void open_changed(const std::function<void(hid_t)>& change) const {
        put(checkpoint(0), contents(HALOGEN_IO_FIXTURE));
        change(h5::Handle(H5Fopen(checkpoint(0).c_str(), H5F_ACC_RDWR, H5P_DEFAULT), "open"));
        const StoredFile file(checkpoint(0));
    }
};
