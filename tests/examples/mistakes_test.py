"""Each mistake in a model gives one compile error, which is a sentence.

The arguments are the compiler, and CMake's lists of include folders and of definitions.
"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from programs import main

MODEL = """
struct Model {{
    {cell}
    {stencil}
    {more}
    {update}
}};
int main(int argc, char** argv) {{ return halogen::run<Model>(argc, argv); }}
"""
RIGHT = {
    "cell": "struct Cell { double u; HALOGEN_FIELDS(Cell, u) };",
    "stencil": "static constexpr auto stencil = halogen::star<2>(1);",
    "more": "",
    "update": "HALOGEN_FN Cell update(const auto& n) const { return n(0, 0); }",
}
MONITORS = "struct Monitors { double m; HALOGEN_FIELDS(Monitors, m) };"
MEASURE = "Monitors monitors(auto&) const { return {}; }"


def cell(members, listed):
    return {"cell": f"struct Cell {{ {members}; HALOGEN_FIELDS(Cell, {listed}) }};"}


def returning(value):
    return {"update": f"HALOGEN_FN Cell update(const auto& n) const {{ return {value}; }}"}


def adding(text):
    return {"more": text}


def layer(width, face):
    return f"halogen::Layer<halogen::Fields<&Cell::u>, {width}, halogen::Face::{face}>"


def reading(entry):
    return adding(f"static constexpr std::tuple reads{{{entry}}};")


def with_term(kind="Terms", value="0", entries="halogen::read(&Flux::f, {{1, 0}})"):
    return adding(
        f"struct Flux {{ double f; HALOGEN_FIELDS(Flux, f) }}; using {kind} = std::tuple<Flux>;"
        + (
            f"HALOGEN_FN Flux term(Flux, const auto& n) const {{ return {{{value}}}; }}"
            if value
            else ""
        )
        + (f"static constexpr std::tuple reads{{{entries}}};" if entries else "")
    )


FLUX_READS_U = "halogen::read(&Cell::u, {{1, 0}}).in(Flux{})"

# The start of the sentence, and the parts of the model that differ from the right ones.
MISTAKES = [
    ("Each term T needs", with_term(value="")),
    ("A model with terms needs a list of reads", with_term(entries="")),
    (
        "reads lists an offset outside",
        with_term(entries="halogen::read(&Flux::f, {{1, 0}}), " + FLUX_READS_U),
    ),
    ("An entry of reads with .in", with_term("MediumTerms", entries=FLUX_READS_U)),
    ("active and MediumTerms cannot read cells", with_term("MediumTerms", "n(0, 0).u")),
    ("active and terms cannot draw", with_term(value="n.random()")),
    ("Terms and MediumTerms must each be", adding("struct Terms {};")),
    ("active must be", adding("HALOGEN_FN bool active(const auto&) { return true; }")),
    (
        "active and MediumTerms cannot depend on the step",
        adding("HALOGEN_FN bool active(const auto& n) const { return n.step() > 0; }"),
    ),
    (
        "A model with stable_dt cannot have remembers_previous",
        adding(
            "static constexpr bool remembers_previous = true;"
            "HALOGEN_FN double stable_dt(const auto&) const { return 1; }"
        ),
    ),
    ("reads lists an offset outside", reading("halogen::read(&Cell::u, {{1, 1}})")),
    ("reads names a stage or a component", reading("halogen::read(&Cell::u, stencil).stage(1)")),
    (
        "reads may list only members",
        reading("halogen::read(&halogen::Time::value, stencil)"),
    ),
    ("A model needs a nested struct Cell", {"cell": "", "update": ""}),
    ("A model needs 'static constexpr auto stencil", {"stencil": ""}),
    ("A model needs 'HALOGEN_FN Cell update(const auto& n) const'", {"update": ""}),
    (
        "A model needs 'HALOGEN_FN Cell update",
        {"update": "Cell update(const auto&) { return {}; }"},
    ),
    (
        "Cell, Medium, Output and terms each need HALOGEN_FIELDS",
        {"cell": "struct Cell { double u; };"},
    ),
    (
        "Cell, Medium, Output and terms each need HALOGEN_FIELDS",
        adding("struct Medium { float c; };"),
    ),
    (
        "A member of the struct is missing from its HALOGEN_FIELDS",
        cell("double u, v", "u"),
    ),
    (
        "A member of the struct is missing from its HALOGEN_FIELDS",
        cell("float f[9]; char c", "f"),
    ),
    ("A field must be a number", cell("double u[2][2]", "u")),
    ("A field must be a number", cell("std::string u", "u")),
    ("A member of the struct is missing", cell("std::byte kind; double u", "u")),
    ("A member of the struct is missing", cell("enum { a, b } u[2], v", "u")),
    ("A parameter must be a single number", adding("std::byte a; HALOGEN_PARAMETERS(Model, a)")),
    ("stencil, stages, remembers_previous", {"stencil": "halogen::Stencil stencil{2, 1, true};"}),
    ("stencil, stages, remembers_previous", adding("int stages = 2;")),
    ("stencil, stages, remembers_previous", adding("bool remembers_previous = true;")),
    ("A model lists its own members", adding("int a; HALOGEN_FIELDS(Model, a)")),
    (
        "A parameter cannot be static",
        adding("static const int a = 1; HALOGEN_PARAMETERS(Model, a)"),
    ),
    ("output must return", adding("double output(const auto&) const { return 1; }")),
    ("monitors must return", adding("double monitors(auto&) const { return 1; }")),
    ("A field cannot be named x", cell("double x", "x")),
    ("Two fields of", adding("struct Medium { float u; HALOGEN_FIELDS(Medium, u) };")),
    ("A model has from 1 to 64 stages", adding("static constexpr int stages = 0;")),
    ("A model with stages needs", adding("static constexpr int stages = 2;")),
    (
        "Writes needs one Fields list for each stage",
        adding("using Writes = halogen::Stages<>;"),
    ),
    ("A Layer needs", adding(f"using Layers = {layer(0, 'x_low')};")),
    ("A Layer needs", adding(f"using Layers = {layer(2, 'z_high')};")),
    (
        "A field can be in only one Layer",
        adding(f"using Layers = std::tuple<{layer(2, 'x_low')}, {layer(2, 'y_low')}>;"),
    ),
    (
        "Writes, Scratch and Local may list only members of the model's Cell",
        adding("double a; using Scratch = halogen::Fields<&Model::a>;"),
    ),
    (
        "A member of the model cannot go to the device",
        adding("int a; std::vector<float> b;"),
    ),
    (
        "A member of the model cannot go to the device",
        adding("const double* data = nullptr;"),
    ),
    (
        "A member of the model cannot go to the device",
        adding("struct { std::string s; } in;"),
    ),
    (
        "A parameter must be a single number",
        adding("int a[2]; HALOGEN_PARAMETERS(Model, a)"),
    ),
    (
        "A model with an Output needs",
        adding("struct Output { int v; HALOGEN_FIELDS(Output, v) };"),
    ),
    (
        "initial must be",
        adding("Cell initial(const halogen::Site<3>&) const { return {}; }"),
    ),
    (
        "initial_previous must be",
        adding("Cell initial_previous() const { return {}; }"),
    ),
    (
        "medium must be",
        adding("float medium(const halogen::Site<2>&) const { return 1; }"),
    ),
    ("boundary must be", adding("Cell boundary(const auto&) { return {}; }")),
    ("stable_dt must be", adding("double stable_dt(const auto&) { return 1; }")),
    ("stable_dt must be", adding("double stable_dt() const { return 1; }")),
    ("reads must be", adding("static constexpr int reads = 2;")),
    ("offsets must be", adding("std::tuple<int> offsets;")),
    ("Local must be", adding("struct Local {};")),
    ("An update that takes a stage", {"update": "Cell update(const auto&, auto) const;"}),
    ("initial_previous needs", adding("Cell initial_previous(const halogen::Site<2>&) const;")),
    ("converged needs", adding("bool converged() const { return true; }")),
    ("name it initial.", adding("Cell init(const halogen::Site<2>&) const { return {}; }")),
    ("name it boundary.", adding("Cell boundaries(const auto&) const { return {}; }")),
    ("name it stable_dt.", adding("double stableDt(const auto&) const { return 1; }")),
    ("name it Scratch.", adding("using scratch = halogen::Fields<&Cell::u>;")),
    ("prepare must be", adding("void prepare() {}")),
    ("A model with Monitors needs", adding(MONITORS)),
    (
        "Monitors needs HALOGEN_FIELDS",
        adding("struct Monitors { double m; };" + MEASURE),
    ),
    (
        "converged must be",
        adding(MONITORS + MEASURE + "bool converged() const { return true; }"),
    ),
    (
        "A monitor cannot be named step or time",
        adding("struct Monitors { double time; HALOGEN_FIELDS(Monitors, time) };" + MEASURE),
    ),
    ("A neighbour is read with one offset for each dimension", returning("n(1)")),
    ("Offsets are whole numbers of cells", returning("n(0.5, 0)")),
    ("n.medium() needs a struct Medium", returning("(n.medium(), n(0, 0))")),
    (
        "n.previous() needs 'static constexpr bool remembers_previous",
        returning("n.previous()"),
    ),
]


class Mistakes(unittest.TestCase):
    compiler = ()

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="halogen-")
        cls.addClassCleanup(folder.cleanup)
        cls.header = Path(folder.name, "all.hpp")
        cls.header.write_text("#include <halogen/halogen.hpp>\n")
        precompile = ["-x", "c++-header", cls.header, "-o", f"{cls.header}.gch"]
        subprocess.run([*cls.compiler, *precompile], check=True)

    def errors(self, parts):
        result = subprocess.run(
            [
                *self.compiler,
                "-fsyntax-only",
                "-include",
                self.header,
                "-x",
                "c++",
                "-",
            ],
            input=MODEL.format(**{**RIGHT, **parts}),
            capture_output=True,
            text=True,
            check=False,
        )
        errors = re.findall(r"error: (.*)", result.stderr)
        self.assertEqual(result.returncode != 0, bool(errors), result.stderr)
        return errors

    def test_the_right_model_compiles(self):
        self.assertEqual(self.errors(adding(MONITORS + MEASURE)), [])

    def test_a_parameter_or_a_helper_may_have_any_name(self):
        parameters = "int reads, stable_dt, dt; HALOGEN_PARAMETERS(Model, reads, stable_dt, dt)"
        self.assertEqual(self.errors(adding(parameters + "void setup(); double media;")), [])

    def test_an_empty_struct_can_go_to_the_device(self):
        self.assertEqual(self.errors(adding("struct Rule {} rule; halogen::Table<int> table;")), [])

    def test_each_mistake_gives_its_sentence_alone(self):
        for sentence, parts in MISTAKES:
            with self.subTest(**parts):
                errors = self.errors(parts)
                self.assertTrue(errors, "it compiled")
                self.assertEqual([error for error in errors if sentence not in error], [])


if __name__ == "__main__":
    compiler, folders, definitions = (sys.argv.pop(1).split(";") for _ in range(3))
    Mistakes.compiler = [*compiler, "-std=c++20"]
    Mistakes.compiler += [f"-I{folder}" for folder in folders if folder]
    Mistakes.compiler += [f"-D{definition}" for definition in definitions if definition]
    main()
