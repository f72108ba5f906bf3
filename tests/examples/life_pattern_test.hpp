#pragma once

#include <random>

#include <cxxtest/TestSuite.h>

#include <halogen/core/error.hpp>

#include "life_pattern.hpp"

class LifePatternTest : public CxxTest::TestSuite {
    /// The grid from its highest row down, each row ended by '/'.
    static std::string picture(const life::Pattern& pattern, halogen::Coord grid) {
        std::string text;
        for (int y = 0; y < grid.y; ++y) text += std::string(grid.x, '.') + '/';
        for (const life::Row& row : pattern.centred_in(grid)) {
            TS_ASSERT_EQUALS(row.box.count(), std::ssize(row.alive));
            const int start = (grid.y - 1 - row.box.low.y) * (grid.x + 1) + row.box.low.x;
            for (std::size_t i = 0; i < row.alive.size(); ++i)
                text.at(start + i) = row.alive[i] != 0 ? 'O' : '.';
        }
        return text;
    }

    static std::string picture(std::string_view text) {
        const life::Pattern pattern = life::parse_pattern(text);
        return picture(pattern, {pattern.width, pattern.height});
    }

    static void refuses(auto action, const std::string& words) {
        std::string message = "no error";
        try {
            action();
        } catch (const halogen::InputError& error) {
            message = error.what();
        }
        TSM_ASSERT((message + ", without " + words).c_str(), message.find(words) != message.npos);
    }

public:
    void test_one_pattern_as_people_have_it() {
        for (const char* text : {
                 "#N name\nx = 12, y = 4, rule = B3/S23\nbo$12o2$o!\n",
                 "x = 12, y = 4\nbo$12o$$o!",
                 "#C a\r\nx=12,y=4,rule=b3/s23\r\nbo$12o\r\n2$o!\r\n",
                 "x = 12, y = 4\rbo$12o\r2$o!\r",
                 "\xEF\xBB\xBFx = 12, y = 4\nbo$12o2$o!",
                 "x = 12, y = 4\nbo$1\n2\no2\n$o!",
                 "x = 12, y = 4\nbo$12o2$o! 3o$ Found in 1970, #1.\nAnd more?\n",
                 "x = 12, y = 4\nbo$12o2$o\n!\nooo",
                 "\n\n#C a\n\n  X = 12 , Y = 4 , RULE = 23/3 \n\n#C 3o!\nb o $\t12o # wide\n\n2$o!",
                 "x = 1, y = 1\nbo$12o2$o!",
                 "x = 99999999999999999999, y = 0\nbo$12o2$o!",
                 "x = 20, y = 20\n3$3bo9b$2b5o7o2$2bo4$!",
                 "x = 12, y = 4\n.A$12A2$A!",
                 "bo$12o2$o!",
                 "!Name: a\n.O\nOOOOOOOOOOOO\n\nO\n",
                 "\xEF\xBB\xBF!a\r\n\r\n.O  \r\n! b\r\nOOOOOOOOOOOO\r\n.\r\nO\r\n\r\n",
                 "....\n..o\n.oooooooooooo..\n\n.o",
                 "\t.*\n\t************\n\n\t*\n",
             })
            TSM_ASSERT_EQUALS(text, picture(text),
                              ".O........../OOOOOOOOOOOO/............/O.........../");
    }

    void test_a_text_of_o_is_told_by_what_follows() {
        TS_ASSERT_EQUALS(picture("oo\noo"), "OO/OO/");
        TS_ASSERT_EQUALS(picture("oo\noo!"), "OOOO/");
    }

    void test_centred_with_the_first_row_highest() {
        TS_ASSERT_EQUALS(picture(life::parse_pattern("obo$bo!"), {7, 4}),
                         "......./..O.O../...O.../......./");
        TS_ASSERT_EQUALS(picture(life::parse_pattern("x = 0, y = 0\n!"), {2, 1}), "../");
    }

    void test_random_patterns_in_both_formats() {
        std::mt19937 random(1);
        for (int trial = 0; trial < 200; ++trial) {
            const int width = 2 + static_cast<int>(random() % 40);
            const std::string frame = std::string(width, 'O') + '/';
            std::string drawn = frame, runs = std::to_string(width) + "o$";
            for (auto rows = random() % 6; rows > 0; --rows, drawn += '/', runs += '$') {
                for (int left = width, count = 0; left > 0; left -= count) {
                    count = 1 + static_cast<int>(random() % left);
                    const bool alive = random() % 2 == 0;
                    drawn.append(count, alive ? 'O' : '.');
                    runs += (count > 1 ? std::to_string(count) : "") + (alive ? 'o' : 'b');
                }
            }
            drawn += frame;
            runs += std::to_string(width) + "o!";
            for (int cut = 0; cut < 5; ++cut) runs.insert(random() % runs.size(), "\n");
            std::string cells = drawn;
            std::ranges::replace(cells, '/', '\n');
            TS_ASSERT_EQUALS(picture("x = 1, y = 1\n" + runs), drawn);
            TS_ASSERT_EQUALS(picture(cells), drawn);
        }
    }

    void test_rle_without_its_end_is_refused() {
        for (const char* text : {"x = 3, y = 3\nbo$2bo$", "bo$2bo", "x = 3, y = 3\n", "2o # !"})
            TSM_ASSERT_THROWS(text, life::parse_pattern(text), const halogen::InputError&);
        for (const char* text : {"x = 3, y = 3\nbo$2bo$\n!", "bo$2bo! and more", ".O\nOO"})
            TSM_ASSERT_THROWS_NOTHING(text, life::parse_pattern(text));
    }

    void test_the_rule_of_a_file() {
        const auto rule = [](const char* text) { return life::parse_pattern(text).rule; };
        TS_ASSERT_EQUALS(rule("x = 1, y = 1, rule = B36/S23:T8,6 \r\no!"), "B36/S23:T8,6");
        TS_ASSERT_EQUALS(rule("#r 23/36\n#R 1 2\nx = 1, y = 1\no!"), "23/36");
        TS_ASSERT_EQUALS(rule("x = 1, y = 1\no!"), "");
        TS_ASSERT_EQUALS(rule("O"), "");
    }

    void test_rules() {
        for (const char* text :
             {"B3/S23", "b3/s32", "B3S23", "S23/B3", "23/3", " B3 / S23", "Life"}) {
            const life::Rule rule = life::parse_rule(text);
            TSM_ASSERT(text, rule.birth == 0b1000 && rule.survival == 0b1100 && rule.size.x == 0);
        }
        for (const char* text : {"B2/S", "/2"})
            TSM_ASSERT(text,
                       life::parse_rule(text).birth == 4 && life::parse_rule(text).survival == 0);
        TS_ASSERT_EQUALS(life::parse_rule("B08/S").birth, 0b100000001);
        const life::Rule torus = life::parse_rule("B3/S23:T30,20"),
                         plane = life::parse_rule("23/3:p9");
        TS_ASSERT((torus.periodic && torus.size == halogen::Coord{30, 20}));
        TS_ASSERT((!plane.periodic && plane.size == halogen::Coord{9, 9}));
    }

    void test_refused_rules() {
        const auto check = [](std::initializer_list<const char*> rules, const char* words) {
            for (const char* text : rules) refuses([&] { life::parse_rule(text); }, words);
        };
        check({"B2/S/C3", "345/2/4", "LifeHistory"}, "several states");
        check({"B3/S23:K30*,20", "B3/S23:C9,9", "B3/S23:S9", "B3/S23:T30+1,20"}, "twisted");
        check({"B3/S23:T0,20", "B3/S23:T99999999999,2", "B3/S23:"}, "a grid that is not supported");
        check({"B2/S34H", "B2/S013V"}, "neighbourhood");
        check({"B2-a/S12", "B3/S2ik"}, "not totalistic");
        check({"B39/S23"}, "9 neighbours");
        check({"", "B3", "23", "B3/23", "WireWorld", "R5,C0,M1,S34..58,B34..45,NM"}, "like B3/S23");
    }

    void test_refused_patterns() {
        const auto check = [](std::string_view text, const char* words) {
            refuses([&] { life::parse_pattern(text); }, words);
        };
        check("", "no pattern");
        check("#C only\n\n! comments\n", "no pattern");
        check("x = 2, y = 1\r\n\r\n.A2B!",
              "line 3: 'B' is a cell of a pattern with several states");
        check("x = 2, y = 1\n2pA!", "several states");
        check("x = 2, y = 1\no?o!", "'?' has no meaning");
        check("x = 2, y = 1\no0bo!", "count 0");
        check("x = 2, y = 1\no$12", "cut short");
        check("x = 2, y = 1 2o!", "header");
        check(".O\nO O", "line 2: ' ' is not a cell");
        check(" O\nOO", "indented");
        check("#Life 1.06\n0 1\n", "Life 1.06");
        check("[M2] (golly 4.0)\n", "macrocell");
        check({"\xFF\xFEx\0 \0", 6}, "UTF-8");
        for (const char* text :
             {"99999999999999999999999o!", "1500000000b1500000000bo!", "o1500000000$1500000000$o!"})
            check(text, "does not fit any grid");
    }

    void test_a_huge_run_takes_no_memory_and_does_not_fit() {
        const life::Pattern huge = life::parse_pattern("1999999999o1999999999$o!");
        TS_ASSERT_EQUALS(huge.runs.size(), 2U);
        refuses([&] { huge.centred_in({64, 64}); }, "1999999999x2000000000 cells does not fit");
        refuses([] { life::parse_pattern("o$o$o!").centred_in({3, 2}); }, "the grid of 3x2");
    }

    void test_refused_files() {
        refuses([] { life::read_pattern("absent.rle"); }, "absent.rle: No such file");
        refuses([] { life::read_pattern("."); }, "directory");
        refuses([] { life::read_pattern("/dev/zero"); }, "64 MiB");
    }
};
