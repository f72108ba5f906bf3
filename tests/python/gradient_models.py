"""Seeded models that use all that a gradient must follow, and a run of one with its misfit."""

import random

import numpy as np
import pytest

import halogen as hg

SIZES = {1: (19,), 2: (9, 7), 3: (6, 5, 4)}
KINDS = ["fixed:0", "fixed:0.4", "mirror", "antimirror", "model", "value:0.3", "gradient:-0.5"]
GRID = {"spacing": 0.3, "origin": -1.0, "dt": 0.125, "seed": 5}


def random_faces(seed, dims):
    draw = random.Random(seed)
    items = [
        f"{axis}=periodic"
        if draw.random() < 0.2
        else f"{axis}-={draw.choice(KINDS)},{axis}+={draw.choice(KINDS)}"
        for axis in "xyz"[:dims]
    ]
    walls = [axis for axis in "xyz"[:dims] if f"{axis}=periodic" not in items]
    for name in draw.sample(["a", "b", "b[0]", "b[1]", "half"], seed % 2 * 4) if walls else ():
        items.append(f"{name}.{draw.choice(walls)}{draw.choice('-+')}={draw.choice(KINDS)}")
    return ",".join(items) + ("" if any("model" in item for item in items) else ",no-model")


def random_model(seed, stencil, count):
    """It has so many stages. Its values stay bounded."""
    draw, dims, radius = random.Random(seed), stencil.dims, stencil.radius
    centre = (0,) * dims

    def hop():
        while not stencil.contains(found := [draw.randint(-radius, radius) for _ in range(dims)]):
            pass
        return found if any(found) else hop()

    hops = [[hop() for _ in range(7)] for _ in range(count)]
    squash = draw.choice([hg.math.tanh, hg.math.sin, lambda x: x / (1 + x * x)])

    class Random(hg.Model):
        class Cell:
            a: np.float64
            b: hg.Array[np.float64, 2]
            half: np.float64
            lost: np.float64

        class Medium:
            angle: np.float64
            open: bool

        remembers_previous = True
        stages = count
        Scratch = ["half"]
        offsets = {"b": (-0.5, 0.5, 0)[:dims], "half": (0.5, 0, -0.5)[:dims]}
        Layers = [hg.Layer(["lost"], 2, hg.Face.x_low, hg.Face.x_high)]
        gain: float = 0.7
        inflow: float = 0.2

        def active(self, n):
            return n.medium().open

        def boundary(self, ghost):
            cell, image = ghost.inside(), ghost.inside(ghost.depth())
            place = ghost.coordinates().x + ghost.position()[-1] + ghost.time() + ghost.stage()
            pushed = self.inflow * hg.math.sin(place + ghost.medium().angle)
            cell.a = hg.where(ghost.face() == hg.Face.x_low, pushed, image.a * cell.b[0] + pushed)
            cell.b[1] = squash(ghost.inside(1).a - 2 * image.half)
            return cell

        def update(self, n, stage=0):
            cell, (p, q, r, s, t, u, v) = n(*centre), (n(*by) for by in hops[stage][:7])
            tilt = hg.math.cos(self.gain * n.medium(*hops[stage][0]).angle) * n.medium().angle
            mixed = squash(tilt * (p.a - q.b[0]) + r.half + s.b[1] * t.a + 0.3 * u.lost)
            noise = 0.1 * n.normal() * cell.a + 0.05 * n.time() * v.a + 0.01 * n.step() * tilt
            cell.half = mixed * self.gain
            cell.lost = hg.where(n.has("lost"), cell.lost / 2 + mixed * cell.a, 0)
            if stage != 1:
                cell.a = squash(mixed + noise + 0.5 * n.previous().a + 0.25 * (q.a + v.a))
            if stage == count - 1 or stage == 1:
                larger = hg.where(p.a > q.a, p.a * r.b[1], q.a - n.previous().b[0])
                cell.b = [squash(larger), 0.5 * (t.b[0] - u.b[1]) + 0.1 * mixed]
            return cell

    Random.stencil = stencil
    return Random


def random_inputs(seed, size):
    draw, shape = np.random.default_rng(seed), size[::-1]
    values = {name: draw.normal(size=shape) for name in ("angle", "a", "lost")}
    return values | {"b": draw.normal(size=(*shape, 2)), "gain": 0.7, "inflow": 0.2}


def give(sim, values):
    """Starts anew with those parameters and fields."""
    sim.reset()
    sim.set(**{name: value for name, value in values.items() if np.ndim(value) == 0})
    for name, value in values.items():
        if np.ndim(value) > 0:
            sim.write(name, value)


def assert_matches_differences(misfit, values, gradient, tolerance=1e-6):
    """Along a random direction for each input."""
    draw = np.random.default_rng(0)
    for name, derivative in gradient.items():
        direction = draw.normal(size=np.shape(values[name]))
        high, low = (misfit(values | {name: values[name] + by * direction}) for by in (1e-6, -1e-6))
        expected = (high - low) / 2e-6
        assert np.sum(derivative * direction) == pytest.approx(expected, tolerance, 1e-8), name


def random_run(**options):
    """A misfit as a function of the inputs, a function that gives its gradient, and the inputs."""
    size, boundary = (26, 9), "x-=model,x+=fixed:0.4,y-=antimirror,y+=mirror"
    boundary += ",b[1].x+=gradient:0.2,b.y+=value:0.3,a.y-=value:0"
    sim = hg.Simulator(
        random_model(1, hg.star(2, 1), 2), size, boundary=boundary, **GRID, **options
    )
    draw, points = np.random.default_rng(3), [(-0.9, 0.2), (2.8, 1.6), (6.7, -1.0)]
    values = random_inputs(3, size) | {"samples": draw.normal(size=(5, 3))}
    is_open, weights = draw.random(size[::-1]) < 0.8, random_inputs(4, size)["b"]

    def run(given, memory=None):
        give(sim, {"open": is_open} | {k: v for k, v in given.items() if k != "samples"})
        source = sim.inject("a", points, given["samples"], first_step=1)
        traces, tape = sim.record("b", points[1:]), sim.tape(memory)
        sim.run_to(7)
        return source, traces, tape

    def misfit(given):
        return np.sum(run(given)[1].values() ** 2) / 2 + np.sum(weights * sim.read("b"))

    def gradient(memory=None):
        source, traces, tape = run(values, memory)
        wrt = [source if name == "samples" else name for name in values]
        found = tape.gradient({traces: traces.values(), "b": weights}, wrt)
        return dict(zip(values, found.values()))

    return misfit, gradient, values


class Wave(hg.Model):
    class Cell:
        u: np.float64

    class Medium:
        speed: np.float64
        kept: np.float64

    stencil = hg.star(2, 1)
    remembers_previous = True
    width: float = 2.0
    roughness: float = 0.05
    loss: float = 0.01
    decay: hg.Derived[float]

    def prepare(self, grid):
        self.decay = hg.math.exp(-self.loss)

    def medium(self, site):
        return self.Medium(speed=0.4 + self.roughness * site.random(), kept=1)

    def initial(self, site):
        x, y = site.coordinates
        return self.Cell(site.medium.speed * hg.math.exp(-((x - 9) ** 2 + y**2) / self.width**2))

    def update(self, n):
        u, medium = n(0, 0).u, n.medium()
        curvature = n(-1, 0).u + n(1, 0).u + n(0, -1).u + n(0, 1).u - 4 * u
        change = self.decay * medium.kept * (u - n.previous().u)
        return self.Cell(u + change + medium.speed**2 * curvature)
