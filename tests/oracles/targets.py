"""The package's own targets for the parts that an oracle is given."""

import octcollide as oc


def mesh_of(part, **options):
    return oc.Mesh(part.vertices, part.faces, **options)


def body_of(part, **options):
    return mesh_of(part, **options).at(part.matrix)


def scene_of(parts, **options):
    scene = oc.Scene()
    for index, part in enumerate(parts):
        scene.add(f"part {index}", mesh_of(part, **options), part.matrix)
    return scene
