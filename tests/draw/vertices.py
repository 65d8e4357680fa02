"""Vertex shaders: attributes, built-ins, clipping and views."""
import numpy as np

from dispatch import Buffer, Suite, output
from draw.fragments import VALUE, linked, paints
from draw.geometry import COLOUR, INTERPOLATED, Triangle, channels, vertex_shader
from draw.scene import FLOATS, SIDE, WHOLE, Image, Scene, Uniforms, attachment, glsl, vertex_data

suite = Suite()

POINT = "gl_PointSize = 1; gl_Position = vec4(0, 0, 0, 1);"
ROWS = 5
NUMBERS = {8: ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"],
           16: ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SFLOAT"],
           32: ["UINT", "SINT", "SFLOAT"]}


def random_channels(random, widths, number):
    """The numbers that are stored, and the four that the shader reads."""
    signed, widths = number[0] == "S", np.array(widths)
    highest = 2 ** np.minimum(widths - signed, 11 if number == "SFLOAT" else 24) - 1
    stored = random.integers(-signed * (highest + 1), highest + 1, (ROWS, len(widths)))
    stored[:2] = -signed * (highest + 1), highest
    values = np.maximum(stored / highest, -1) if number.endswith("NORM") else stored
    return stored, np.c_[values, np.tile([0, 0, 0, 1][len(widths):], (ROWS, 1))]


def reads_attributes(columns, beyond_lavapipe=""):
    """`columns` has the stored numbers and the expected values of each format."""
    declarations = "layout(binding = 0) buffer Out { vec4 results[]; };"
    body = POINT
    for k, format in enumerate(columns):
        kind = "uvec4" if "UINT" in format else "ivec4" if "SINT" in format else "vec4"
        declarations += f"layout(location = {k}) in {kind} a{k};"
        body += f"results[{k * ROWS} + gl_VertexIndex] = vec4(a{k});"
    sections = vertex_data(*((f"{k}/{format}", stored)
                             for k, (format, (stored, _)) in enumerate(columns.items())))
    return Scene({"vert": glsl(declarations, body)},
                 {"0:0": output([values for _, values in columns.values()], np.float32, 1e-6,
                                list(columns))},
                 f"draw arrays POINT_LIST 0 {ROWS}", sections=sections,
                 beyond_lavapipe=beyond_lavapipe)


@suite.case(bits=NUMBERS)
def attribute_formats(random, _, bits):
    return reads_attributes({
        "".join(f"{letter}{bits}" for letter in "RGBA"[:count]) + f"_{number}":
            random_channels(random, [bits] * count, number)
        for number in NUMBERS[bits] for count in range(1, 5)})


@suite.case(numbers=["signed_integers", "others"])
def packed_attributes(random, _, numbers):
    columns, swap = {}, [2, 1, 0, 3]
    for number in NUMBERS[8][:-1] if numbers == "others" else ["SINT"]:
        stored, values = random_channels(random, [10, 10, 10, 2], number)
        word = (stored % [1024, 1024, 1024, 4]) @ (1 << np.arange(0, 40, 10))
        columns[f"A2B10G10R10_{number}_PACK32"] = word, values
        columns[f"A2R10G10B10_{number}_PACK32"] = word, values[:, swap]
        stored, values = random_channels(random, [8] * 4, number)
        columns[f"B8G8R8A8_{number}"] = stored, values[:, swap]
    return reads_attributes(columns, "" if numbers == "others" else "it lacks 10-bit SINT formats")


@suite.case()
def shapes_of_attributes(random, _):
    rows = random.random((5, ROWS, 4), np.float32)
    shader = glsl("""
        layout(location = 0) in mat2x4 matrix; layout(location = 2) in vec4 list[2];
        layout(location = 4, component = 1) in vec2 middle;
        layout(location = 4, component = 3) in float last;
        layout(binding = 0) buffer Out { vec4 results[][3]; };""", POINT + """
        int i = gl_VertexIndex;
        results[i] = vec4[](matrix[i % 2], list[1 - i % 2], vec4(0, middle, last));""")
    i = np.arange(ROWS)
    expected = np.stack([rows[i % 2, i], rows[3 - i % 2, i], rows[4] * [0, 1, 1, 1]], 1)
    return Scene({"vert": shader}, {"0:0": output(expected, np.float32)},
                 f"draw arrays POINT_LIST 0 {ROWS}",
                 sections=vertex_data(*((f"{k}/{FLOATS}", row) for k, row in enumerate(rows))))


@suite.case()
def wide_attributes(random, _):
    rows = random.random((ROWS, 4))
    shader = glsl("layout(location = 0) in dvec3 a; layout(location = 2) in double b;"
                  "layout(binding = 0) buffer Out { dvec4 results[]; };",
                  POINT + "results[gl_VertexIndex] = dvec4(a, b);")
    return Scene({"vert": shader}, {"0:0": output(rows)}, f"draw arrays POINT_LIST 0 {ROWS}",
                 sections=vertex_data(("0/double/dvec3", rows[:, :3]),
                                      ("2/R64_SFLOAT", rows[:, 3])),
                 refused_on_haswell="64-bit floats")


@suite.case()
def all_attributes(random, _):
    """More than the registers hold, beside every value that the fetcher makes."""
    count = 32
    values = random.integers(0, 99, (ROWS, count, 4)).astype(np.float32)
    body = "".join(f"results[{count} * gl_VertexIndex + {k}] = a[{k}] + made;"
                   for k in range(count))
    vertex = glsl("layout(binding = 0) buffer Out { vec4 results[]; };"
                  f"layout(location = 0) in vec4 a[{count}];", POINT + """
        vec4 made = vec4(gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_InstanceIndex);""" + body)
    return Scene({"vert": vertex}, {"0:0": output(values + [0, 7, 0, 7], np.float32)},
                 f"firstInstance 7\ndraw arrays POINT_LIST 0 {ROWS}",
                 sections=vertex_data(*((f"{k}/{FLOATS}", values[:, k]) for k in range(count))))


@suite.case(stage=["vert", "frag"], buffers=[1, 2, 6])
def uniform_buffers(random, _, stage, buffers):
    """Constant offsets near and far, a computed one, and some beyond the end, which read zeros."""
    length, places = 150, [0, 1, 9, 40, 41, 100, 127, 128, 149]
    data = random.integers(1, 99, (buffers, length, 4)).astype(np.float32)
    lengths = [length, 41][:buffers] + [length] * (buffers - 2)
    declarations, body, expected = "layout(binding = 0) buffer Out { vec4 results[]; };", "", []
    for k, size in enumerate(lengths):
        declarations += f"layout(binding = {k + 1}) uniform In{k} {{ vec4 u{k}[{length}]; }};"
        for place in places[k % 3:] + ["zero + 5"]:
            body += f"results[{len(expected)}] = u{k}[{place}] + pushed;"
            at = 5 if isinstance(place, str) else place
            expected.append(data[k, at] * (at < size) + 0.5)
    declarations += "layout(push_constant) uniform Push { float pushed; int zero; };"
    inputs = {f"0:{k + 1}": Uniforms(data[k, :size]) for k, size in enumerate(lengths)}
    return Scene({stage: glsl(declarations, POINT * (stage == "vert") + body)},
                 {"0:0": output(expected, np.float32), **inputs},
                 "push float 0 0.5\npush int 4 0\n" +
                 ("draw arrays POINT_LIST 0 1" if stage == "vert" else WHOLE))


@suite.case()
def products_of_matrices(random, _):
    """Small whole numbers make every product exact."""
    a, b, c = random.integers(-2, 3, (3, 4, 4))
    v = random.integers(-3, 4, (ROWS, 4))
    products = {"a * b * c * v": a @ b @ c, "v * (a * (b * c))": (a @ b @ c).T,
                "(a * b * c) * (b * a * c) * v": a @ b @ c @ b @ a @ c,
                "mat2x4(a) * (mat3x2(b) * mat4x3(c)) * v": a[:, :2] @ b[:2, :3] @ c[:3],
                "transpose(a * b) * v": (a @ b).T, "(a * b + c * b) * v": (a + c) @ b,
                "(gl_VertexIndex < 99 ? b * c : c * b) * v": b @ c}
    body = "".join(f"results[{k * ROWS} + gl_VertexIndex] = {text};"
                   for k, text in enumerate(products))
    vertex = glsl("layout(binding = 0) buffer Out { vec4 results[]; };"
                  "layout(binding = 1) readonly buffer In { mat4 a, b, c; };"
                  "layout(location = 0) in vec4 v;", POINT + body)
    expected = [v @ matrix.T for matrix in products.values()]
    return Scene({"vert": vertex},
                 {"0:0": output(expected, np.float32, 0, list(products)),
                  "0:1": Buffer(np.float32([a.T, b.T, c.T]))}, f"draw arrays POINT_LIST 0 {ROWS}",
                 sections=vertex_data(("0/R32G32B32A32_SFLOAT", np.float32(v))))


@suite.case(draw=["direct", "indexed"])
def indices_and_instances(random, _, draw):
    """More vertices than one subgroup holds, and a last wave that is partly empty."""
    count, first, instances, first_instance = 301, 7, 3, 2
    rows = random.integers(0, 9999, (first + count, 2))
    shader = glsl(f"""
        layout(location = 0) in int own; layout(location = 1) in int common_to_all;
        layout(binding = 0) buffer Out {{ ivec4 results[][{count}]; }};""", POINT + """
        results[gl_InstanceIndex - gl_BaseInstance][gl_VertexIndex - gl_BaseVertex] =
            ivec4(own, common_to_all, gl_BaseVertex + 100 * gl_DrawID, gl_BaseInstance);""")
    expected = channels(rows[first:, 0], rows[first_instance:][:instances, 1:],
                        first, first_instance)
    sections = vertex_data(("0/R32_SINT", rows[:, 0]), ("1/R32_SINT/instance", rows[:, 1]))
    sections += "[indices]\n9999 " + " ".join(map(str, random.permutation(count)))
    start = "indexed POINT_LIST 1" if draw == "indexed" else f"POINT_LIST {first}"
    return Scene({"vert": shader}, {"0:0": output(expected, np.int32)}, f"""
        firstInstance {first_instance}
        vertexOffset {first}
        draw arrays instanced {start} {count} {instances}""", sections=sections)


@suite.case(varyings=[1, 15, 31])
def many_primitives(random, _, varyings):
    """Two triangles for each pixel, each with varyings of its own."""
    values = random.random((SIDE, SIDE, varyings, 4), np.float32)
    declarations = f"layout(location = 0) INOUT vec4 v[{varyings}];"
    vertex = glsl(declarations.replace("INOUT", "out") +
                  f"layout(binding = 0) readonly buffer In {{ vec4 values[][{varyings}]; }};", f"""
        int pixel = gl_VertexIndex / 6, corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
        gl_Position = vec4(vec2(pixel % 8 + corner % 2, pixel / 8 + corner / 2) / 4 - 1, 0, 1);
        for (int k = 0; k < {varyings}; k++) v[k] = values[pixel][k];""")
    fragment = glsl(declarations.replace("INOUT", "in") + COLOUR, f"""
        colour = vec4(0);
        for (int k = 0; k < {varyings}; k++) colour += v[k] * (k + 1);""")
    expected = (values * np.arange(1, varyings + 1)[:, None]).sum(2)
    return Scene({"vert": vertex, "frag": fragment},
                 {"0:0": Buffer(values), **attachment(expected, tolerance=10 * INTERPOLATED)},
                 f"draw arrays TRIANGLE_LIST 0 {6 * SIDE * SIDE}")


@suite.case(others=["alone", "with_varyings"], topology=["triangles", "points"])
def primitive_ids(_, __, others, topology):
    """More primitives than one batch has. Each instance counts afresh, and the last one shows."""
    is_point, varies = topology == "points", others == "with_varyings"
    corners = 1 if is_point else 3
    declarations = "layout(location = 2) flat INOUT int instance;" * varies
    vertex = glsl(declarations.replace("INOUT", "out"), f"""
        int pixel = gl_VertexIndex / {corners} % 64, corner = gl_VertexIndex % {corners};
        vec2 within = {"vec2(0.5)" if is_point else "1.5 * vec2(corner % 2, corner / 2)"};
        gl_Position = vec4((vec2(pixel % 8, pixel / 8) + within) / 4 - 1, 0, 1);
        gl_PointSize = 1;""" + "instance = gl_InstanceIndex;" * varies)
    fragment = glsl(declarations.replace("INOUT", "in") + COLOUR, f"""
        colour = vec4(gl_PrimitiveID, {"instance" if varies else 1},
                      {"gl_PointCoord" if is_point and varies else "0.5, 0.5"});""")
    expected = channels(128 + np.arange(64).reshape(SIDE, SIDE), 1, 0.5, 0.5)
    return Scene({"vert": vertex, "frag": fragment}, attachment(expected, tolerance=INTERPOLATED),
                 f"draw arrays instanced {'POINT' if is_point else 'TRIANGLE'}_LIST 0 "
                 f"{192 * corners} 2")


PLANES = np.array([[-0.3, 1, 0.2], [1, -2, 1], [1, 1, -1.5], [2, 3, 4], [0.4, -0.5, 0.3]])


@suite.case(clip=[0, 1, 5], cull=[0, 3])
def clip_and_cull(random, _, clip, cull):
    """The first triangle is clipped. The second, if there are cull distances, is culled."""
    triangle = Triangle(random, covers_all=True)
    sizes = (f"INOUT float gl_ClipDistance[{clip}];" * bool(clip) +
             f"INOUT float gl_CullDistance[{cull}];" * bool(cull))
    planes = PLANES[:clip]
    body = "".join(f"gl_ClipDistance[{k}] = vec3{tuple(plane.tolist())}[gl_VertexIndex];"
                   for k, plane in enumerate(planes))
    body += "".join(f"gl_CullDistance[{k}] ="
                    f"gl_InstanceIndex + {k} == {cull} ? -1 : gl_VertexIndex - 0.5;"
                    for k in range(cull))
    vertex, inputs = linked("layout(location = 0) INOUT vec4 v;" + sizes,
                            f"v = value + {int(cull > 0)} * gl_InstanceIndex;" + body)
    distances = triangle.weights() @ planes.T
    colours = {"v": triangle.value()}
    if clip:
        colours[f"gl_ClipDistance[{clip - 1}]"] = distances[..., [-1] * 4]
    if cull:
        colours["gl_CullDistance[1]"] = triangle.weights() @ np.repeat([[-0.5], [0.5], [1.5]], 4, 1)
    scene = paints(triangle, inputs, colours, vertex=vertex, where=(distances >= 0).all(-1),
                   tolerance=10 * INTERPOLATED)
    scene.commands = "draw arrays instanced TRIANGLE_LIST 0 3 2"
    return scene


@suite.case(reader=["vertex", "fragment", "both", "neither"])
def multiview(random, _, reader):
    """An input attachment is read at the view's layer."""
    triangle, views = Triangle(random), 3
    under = random.random((views, SIDE, SIDE, 4), np.float32)
    early, late = reader in ("vertex", "both"), reader in ("fragment", "both")
    vertex = vertex_shader(body="v = value" + " * (gl_ViewIndex + 1)" * early + ";")
    layered = "layout(binding = 0, input_attachment_index = 0) uniform subpassInput under;"
    view = np.arange(views).reshape(-1, 1, 1, 1)
    expected = triangle.value() * (view * early + 1) + 10 * view * late + under
    fields = f"type 2D_array format {FLOATS} size {SIDE} {SIDE} layers {views}"
    return paints(triangle, VALUE + layered,
                  {"v + subpassLoad(under)" + " + 10 * gl_ViewIndex" * late: expected},
                  vertex=vertex,
                  buffers={"0:0": Image(under, fields=fields)}, require=f"views {views}")


@suite.case()
def vertices_under_pressure(random, _):
    triangle, table = Triangle(random), random.random((40, 4), np.float32)
    rows = table[:, None] * triangle.values
    corners = sum(rows[k] * rows[:8].sum(0) for k in range(8)) / 16 + rows[[3, 14, 25], [0, 1, 2]]
    sums = "".join(f"vec4 a{k} = table[{k}] * value; sum += a{k};" for k in range(8))
    sums += "".join(f"v += a{k} * sum / 16;" for k in range(8))
    vertex = vertex_shader("layout(location = 0) out vec4 v;"
                           "layout(binding = 0) readonly buffer In { vec4 table[40]; };", """
        vec4 list[40], sum = vec4(0);
        for (int k = 0; k < 40; k++) list[k] = table[k] * value;
        v = list[3 + 11 * gl_VertexIndex];""" + sums)
    return paints(triangle, VALUE, {"v": triangle.weights() @ corners}, vertex=vertex,
                  buffers={"0:0": Buffer(table)}, spills=True)
