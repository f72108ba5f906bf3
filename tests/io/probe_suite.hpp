#pragma once

#include <halogen/io/format/hdf5/types.hpp>
#include <halogen/io/recorders/probes.hpp>

#include "folder_suite.hpp"

class ProbeSuite : public TestSuite {
public:
    void test_records_the_cells_that_hold_the_points_over_several_batches() {
        const auto run = ramp(
            2, {.size = {8, 6}, .spacing = {0.1, 2}, .origin = {0, -4}, .dt = 0.5, .threads = 1});
        // The middle is a corner that ranks share; 0.3 / 0.1 is just below 3.
        std::vector<Point> points{{0.4, 2}, {0, -4}, {0.8, 8}, {0.3, -1.5}};
        const std::vector<double> cells{304, 0, 507, 103};
        points.resize(20'000, points[0]);
        run->every(2, Probes(folder, points, {.fields = {"value"}}));
        run->run_to(240);
        const auto values = column("value"), steps = column("step"), times = column("time");
        TS_ASSERT_EQUALS(values.size(), 121 * points.size());
        for (int row = 0; row < std::ssize(steps); ++row) {
            TS_ASSERT_EQUALS(steps[row], 2 * row);
            TS_ASSERT_EQUALS(times.at(row), row);
            for (int i = 0; i < 4; ++i)
                TS_ASSERT_EQUALS(values.at(row * points.size() + i), cells[i] + 2e6 * row);
        }
        TS_ASSERT_EQUALS(column("y").at(3), -1);
    }

    void test_records_go_on_after_restarts_with_no_gap_or_repeat() {
        leg(20, world().size());
        const auto slopes = column("slope"), drifts = column("drift"), steps = column("step");
        TS_ASSERT_EQUALS(steps.size(), 21);
        on_rank_0([&] { fs::remove_all(folder); });
        // Each leg ends past its last checkpoint, so the next has records to drop.
        for (const int last : {7, 4, 8, 14, 20}) leg(last, 1 + last % world().size());
        TS_ASSERT_EQUALS(column("step"), steps);
        TS_ASSERT_EQUALS(column("slope"), slopes);
        TS_ASSERT_EQUALS(column("drift"), drifts);
        TS_ASSERT_EQUALS(listing(),
                         "checkpoint_00000015.hdf checkpoint_00000018.hdf earlier_1 earlier_2 "
                         "earlier_3 probes.hdf");
    }

    void test_probes_that_start_late_take_no_rows_of_an_abandoned_branch() {
        leg(5, world().size());
        const auto run = pond(pond_options());
        restart(run->simulation(), folder);
        run->run_to(5);
        run->every(1, Probes(folder, {{-1, 2}, {3.7, 3.6}, {8.4, 5.2}}));
        run->run_to(7);
        TS_ASSERT_EQUALS(column("step"), (std::vector<double>{0, 1, 2, 3, 6, 7}));
    }

    void test_a_restart_keeps_a_file_of_other_probes() {
        leg(3, world().size());
        const std::string before = contents(folder / "probes.hdf");
        const auto run = pond(pond_options());
        restart(run->simulation(), folder);
        ASSERT_REFUSED(InputError, start(Probes(folder, {{1, 3}}), run->simulation()),
                       "other points");
        TS_ASSERT(contents(folder / "probes.hdf") == before);
    }

    void test_bad_probes_are_named() {
        const auto run = pond(pond_options());
        Simulation& simulation = run->simulation();
        ASSERT_REFUSED(InputError, start(Probes(folder, {{1, 1.5}}), simulation),
                       "(1, 1.5) is outside the grid, whose y is from 2 to 5.25");
        ASSERT_REFUSED(InputError, start(Probes(folder, {}), simulation), "no points");
        ASSERT_REFUSED(InputError,
                       start(Probes(folder, std::vector<Point>(max_points + 1)), simulation),
                       "the limit is 4000000");
        Probes first(folder, {{1, 3}});
        static_cast<Recorder&>(first).start(simulation);
        ASSERT_REFUSED(InputError, start(Probes(folder, {{2, 3}}), simulation),
                       "two sets of probes");
    }

    void test_points_as_people_save_them() {
        const std::vector<Point> expected{{0.5, -2}, {1000, 3}};
        for (const char* text :
             {"0.5,-2\n1e3,3\n",
              "0.5 -2\r\n1000\t+3",
              "\xEF\xBB\xBF.5, -2\r1E3 , 3.\r",
              "# receivers\n\n  X,Y \n0.5,-2 # first\n\n1000,3,\n,\n",
              "\"x\";\"y\"\r\n\"0.5\";-2\r\n1000;3\r\n",
              "y (m), x (m)\n-2,0.5\n3,1000\n",
              "name,x_m,y_m\nA,0.5,-2\nB,1000,3\n",
              ",x,y\n0,0.5,-2\n1,1000,3\n",
              "east north\n0.5 -2\n1000 3\n",
              "0,5;-2\n1000;3,0\n",
              "0,5\t-2\n1000\t\t3\n",
              "Latitude,Longitude\n-2,0.5\n3,1000\n",
              "# lat lon\n-2 0.5\n3 1000\n",
              "sep=;\nSurvey 7, May 2024\n\nID;Northing;Easting\n;m;[m]\n1;-2;0,5\n2;3;1000\n",
              "name,x,y,sensor depth\nWell #7,0.5,-2,3\n\"Mill, old\",1000,3,\n",
              "name\tx\ty\tnote\nA\t0.5\t-2\tcased\n\t1000\t3\tspare, unit\n",
              "depth,x,x_error\n-2,0.5,9\n3,1000,9\n",
              "x (m) y (m)\n0.5 -2\n1000\t3\n",
              "lon,lat,x_err,y_err\n0.5,-2,9,9\n1000,3,9,9\n",
              "Lat.,Long.\n-2,0.5\n3,1000\n",

              "Y [deg N]  X [deg E]\n-2 0.5\n3 1000\n",
              "lat°,lon°\ndeg N,deg E\n-2,0.5\n3,1000\n",
              "Survey\n# lat,lon\n#deg,deg\n-2,0.5\n3,1000\n",

              "# x along, y across, x = 0 here\n0.5 -2\n1000 3\n",
              "#Net | Station | Latitude | Longitude | End\nX|A, North|-2|0.5|\nX|B|3|1000|\n",
              "name,x,y,2023,2024\nA,0.5,-2,7,7\nB,1000,3,7,7\n",
              "0,5 -2,0\n1000 3\n",
              "Survey 7 2024\nStations, x and y\nname,x,y\nA,0.5,-2\nB,1000,3\n",

              "Points at height\n0.5 -2\n1000 3\n",
              "\"0.5,-2\"\r\n\"1000,3\"\r\n",
              "name\t\tx\ty\tz\tnote\nLongstation\t0.5\t-2\t7\tok\t\nB\t\t1000\t3\t7\tok\n"})
            TSM_ASSERT(text, points_in(text) == expected);
        TS_ASSERT_EQUALS(parse_point("1, 2,3", 3), (Point{1, 2, 3}));
    }

    void test_doubtful_points_are_refused_by_line() {
        ASSERT_REFUSED(InputError, points_in("1,2\n\n3,4,5\n"), "line 3: there are 3 values");
        ASSERT_REFUSED(InputError, points_in("1,2\nx,y\n"), "line 2: 'x' is not a number");
        ASSERT_REFUSED(InputError, points_in("1,,2\n"), "1 '1', 2 '', 3 '2'");
        ASSERT_REFUSED(InputError, points_in("# lat lon in WGS84\n1 2\n"), "for the 4 columns");
        ASSERT_REFUSED(InputError, points_in("A,1,2\nname,x,y\nB,3,4\n"), "1 'A', 2 '1'");
        ASSERT_REFUSED(InputError, points_in("name,x,y\nA,,\nB,1,2\n"), "line 2");
        ASSERT_REFUSED(InputError, points_in("0,5;1.500\n"), "'1.500' has a point");
        ASSERT_REFUSED(InputError, points_in("x,y\n\"1,500\",2\n"), "decimals or thousands");
        ASSERT_REFUSED(InputError, points_in("S1 XX 20 35 0 0\n"), "1 'S1', 2 'XX', 3 '20'");
        ASSERT_REFUSED(InputError, points_in("lat,other\n1,2\n"), "1 'lat', 2 'other'");
        for (const char* text : {"stla,stlo\n1,2\n", "# stla stlo\n1,2\n", "speed_x,speed_y\n1,2\n",
                                 "Latitude (°N),Longitude (°W)\n1,2\n", "lat,west_lon\n1,2\n",
                                 "name,lat,ns,lon,ew\nA,1,N,2,W\n"})
            ASSERT_REFUSED(InputError, points_in(text), "--probe-columns");
        ASSERT_REFUSED(InputError, points_in("lat,lon\n°N,°W\n1,2\n"), "line 2");
        ASSERT_REFUSED(InputError, points_in("name,x,y\nA,1,2\nTotal,1,5\n"), "'Total' may be");
        ASSERT_REFUSED(InputError, points_in("name,x,y\nK\xF6ln,1,2\n"), "not UTF-8");
        ASSERT_REFUSED(InputError, points_in("lon,lat,easting,northing\n1,2,3,4\n"),
                       "not plain which");
        ASSERT_REFUSED(InputError, points_in("name,x,y,depth\nWell 7,1,2\n"), "for the 4 columns");
        ASSERT_REFUSED(InputError, points_in("name,x,y\nA,n/a,n/a\nB,1,2\n"),
                       "'n/a' is not a number");
        ASSERT_REFUSED(InputError, points_in("1,2\n1,nan\n"), "line 2");
        ASSERT_REFUSED(InputError, points_in("1,2\n#DIV/0!,4\n"), "line 2: '#DIV/0!' is");
        ASSERT_REFUSED(InputError, points_in("1,2\n\"#N/A\";\"#N/A\"\r\n"), "line 2");
        ASSERT_REFUSED(InputError, points_in("x,y\n# none\n"), "has no points");
        ASSERT_REFUSED(InputError, points_in({"1\0,\0002\0", 6}), "not UTF-8");
        ASSERT_REFUSED(InputError, read_points(folder / "none.csv", 2), "No such file");
        ASSERT_REFUSED(InputError, read_points(folder, 2), "Is a directory");
        ASSERT_REFUSED(InputError, parse_point("1", 2), "in the point '1'");
    }

    void test_chosen_columns() {
        const std::vector<Point> expected{{-11.25, 46.5}};
        TS_ASSERT(points_in("Title\nstla,stlo\n46.5,11.25\n", "-STLO, stla") == expected);
        TS_ASSERT(points_in("name;Lat;Lon (°W)\nA;46,5;11,25\n", "-3,2") == expected);
        TS_ASSERT(points_in("S1 XX 46.5 -11.25 0 0\n", "4,3,1") == expected);
        TS_ASSERT(points_in("name,x,y\nTotal,-11.25,46.5\n", "x,y,name") == expected);
        ASSERT_REFUSED(InputError, points_in("a,b\n1,2\n", "a,c"), "1 'a', 2 'b'");
        ASSERT_REFUSED(InputError, points_in("1,2\n", "1,3"), "not plain");
        ASSERT_REFUSED(InputError, points_in("1,2\n", "1"), "must be 2 for the coordinates");
    }

    void test_names_keep_all_their_letters() {
        const fs::path path = folder / ("names" + std::to_string(world().rank()));
        put(path, "x|y|Name\n1|2|Well #7\n3|4|Münster # the old one\n5|6|\n7|8|\"No. # 2\"\n");
        const std::vector<std::string> names{"Well #7", "Münster", "", "No. # 2"};
        TS_ASSERT(read_stations(path, 2).names == names);
    }

private:
    void leg(Index last, int ranks) const {
        on_ranks(ranks, [&](MPI_Comm communicator) {
            const auto run = pond(pond_options(communicator));
            restart(run->simulation(), folder);
            run->every(3, Checkpoints(folder));
            run->every(1, Probes(folder, {{-1, 2}, {3.7, 3.6}, {8.4, 5.2}}));
            run->run_to(last);
        });
    }

    std::vector<double> column(const std::string& name) const {
        const h5::Lock lock;
        const h5::Handle dataset = h5::open_dataset(h5::open_file(folder / "probes.hdf"), name);
        std::vector<double> values(
            H5Sget_simple_extent_npoints(h5::make_space(h5::dataset_shape(dataset))));
        h5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()),
                  "read");
        return values;
    }

    std::vector<Point> points_in(const std::string& text, const std::string& columns = "") const {
        const fs::path path = folder / ("points" + std::to_string(world().rank()));
        put(path, text);
        return read_points(path, 2, columns);
    }
};
