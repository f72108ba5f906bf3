"""halogen::load, from STL files."""

import gzip

import numpy as np
from input_case import InputTest
from input_files import binary_stl, cuboid, octahedron, text_stl
from programs import main

SIZE = (17, 13, 11)
# The centres of the sample job's cells.
Z, Y, X = (np.indices(SIZE[::-1]) + 0.5) * np.reshape([4, 2, 0.5], (3, 1, 1, 1))


def inside(low, high):
    return np.all([(a >= b) & (a < c) for a, b, c in zip((X, Y, Z), low, high, strict=True)], 0)


class MeshTest(InputTest):
    def test_rays_through_corners_and_edges(self):
        # Its corners, and many points of its edges, lie on rows of centres.
        mesh = octahedron((4.3, 13, 22), (3.3, 8, 16))
        solid = abs(X - 4.3) / 3.3 + abs(Y - 13) / 8 + abs(Z - 22) / 16 < 1
        mixed = mesh.copy()
        mixed[::3] = mixed[::3, ::-1]
        text = text_stl(mesh)
        forms = [binary_stl(m) for m in (mesh, mesh[:, ::-1], mixed)]
        forms += [text, gzip.compress(text), text.upper().replace(b"\n", b"\r\n")]
        for ranks in (1, 6):
            self.loads(SIZE, [("flag", self.raw(form), solid) for form in forms], ranks)

    def test_bodies_that_overlap_touch_centres_and_leave_the_grid(self):
        boxes = [((1.25, 3, 6), (5.25, 15, 30)), ((3, 9, -9), (99, 20, 17))]
        mesh = np.concatenate([cuboid(*box) for box in boxes])
        self.loads(
            SIZE, [("label", self.raw(binary_stl(mesh)), inside(*boxes[0]) | inside(*boxes[1]))]
        )

    def test_scaling_and_placing(self):
        name = self.raw(binary_stl(cuboid((100, 200, 300), (130, 300, 500))))
        cases = [
            (":scale=0.02", inside((2, 4, 6), (2.6, 6, 10))),
            (":length=20,centre=4x12x21", inside((2.5, 7, 11), (5.5, 17, 31))),
        ]
        self.loads(SIZE, [("flag", name + options, solid) for options, solid in cases])

    def test_flat_holes_and_cracks_are_closed(self):
        box = (1, 2, 4), (5, 20, 30)
        mesh = cuboid(*box)
        meshes = [np.delete(mesh, gone, 0) for gone in range(12)]
        meshes.append(mesh[np.any(mesh[:, :, 0] != 1, 1)])  # Without a whole face.
        meshes.append(np.concatenate([mesh, mesh[:1]]))
        # Each triangle in two, whose new corner lies on the edge of a neighbour.
        middle = (mesh[:, 0] + mesh[:, 1]) / 2
        halves = [np.stack([mesh[:, 0], middle, mesh[:, 2]], 1)]
        meshes.append(np.concatenate([*halves, np.stack([middle, mesh[:, 1], mesh[:, 2]], 1)]))
        self.loads(SIZE, [("flag", self.raw(binary_stl(m)), inside(*box)) for m in meshes], 2)

    def test_meshes_that_give_no_sure_solid(self):
        mesh = cuboid((1, 2, 4), (5, 20, 30))
        cases = [
            (mesh[np.any(mesh[:, :, 0] != 1, 1) & np.any(mesh[:, :, 1] != 2, 1)], "too bent"),
            (mesh[:1], "encloses nothing"),
            (cuboid((100, 2, 4), (500, 20, 30)), "outside the grid"),
            (cuboid((0, 0, 0), (0.3, 1.5, 3)), "smaller than a cell"),
        ]
        self.refuses([("flag", self.raw(binary_stl(m)), words) for m, words in cases], SIZE)

    def test_bad_files(self):
        mesh = cuboid((1, 2, 4), (5, 20, 30))
        data, text = binary_stl(mesh), text_stl(mesh)
        (self.folder / "cut.stl").write_bytes(b"made " + data[5:-9])
        cases = [
            ("cut.stl", "12 triangles need 684 bytes, and it has 675"),
            (self.raw(data[:80] + b"\xff\xff\xff\0" + data[84:]), "truncated"),
            (self.raw(text[:-30]), "truncated"),
            (self.raw(text.replace(b"endloop", b"vertex 1 1 1 endloop")), "three vertices"),
            (self.raw(binary_stl(mesh * np.nan)), "nan in triangle 1"),
            (self.raw(b"solid a\nendsolid a\n"), "no triangles"),
            (self.raw(data) + ":size=3", "takes scale=S"),
            (self.raw(data) + ":scale=1e30", "too large"),
        ]
        self.refuses([("flag", *case) for case in cases], SIZE)
        self.refuses([("flag", self.raw(data), "3-D grid")])


if __name__ == "__main__":
    main()
