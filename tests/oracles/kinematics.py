"""Forward kinematics in plain NumPy."""

import numpy as np


def link_matrices(description, q):
    """Place the links: (L, 4, 4) for a `q` of shape (J,), and (N, L, 4, 4) for (N, J)."""
    q = np.asarray(q, float)
    links = description.links
    children = [[] for _ in links]
    for index, link in enumerate(links):
        if link.joint is not None:
            children[link.joint.parent].append(index)
    matrices = np.tile(np.eye(4), (*q.shape[:-1], len(links), 1, 1))
    placed = [index for index, link in enumerate(links) if link.joint is None]
    while placed:
        parent = placed.pop()
        for index in children[parent]:
            joint = links[index].joint
            matrices[..., index, :, :] = (
                matrices[..., parent, :, :] @ joint.origin @ motion(joint, q)
            )
            placed.append(index)
    return matrices


def motion(joint, q):
    matrix = np.tile(np.eye(4), (*q.shape[:-1], 1, 1))
    if joint.kind == "fixed":
        return matrix
    position = np.asarray(joint.multiplier * q[..., joint.column] + joint.offset)
    if joint.kind == "prismatic":
        matrix[..., :3, 3] = position[..., None] * joint.axis
    else:  # Rodrigues' formula.
        cross = np.cross(np.eye(3), joint.axis)
        angle = position[..., None, None]
        matrix[..., :3, :3] += np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)
    return matrix
