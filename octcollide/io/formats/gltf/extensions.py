"""Which of the extensions that a glTF file requires it can be read with."""

import re

MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_APPLIED = {
    *MESHOPT,
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
}
# These leave the triangles and their places as they are.
_HARMLESS = {
    *("KHR_node_hoverability", "KHR_node_selectability", "KHR_node_visibility"),
    *("KHR_interactivity", "KHR_physics_rigid_bodies", "KHR_implicit_shapes"),
    *("EXT_instance_features", "EXT_mesh_features", "EXT_feature_metadata"),
    *("EXT_structural_metadata", "EXT_mesh_manifold", "EXT_mesh_primitive_edge_visibility"),
    *("AGI_articulations", "AGI_stk_metadata", "CESIUM_primitive_outline", "EXT_image_webp"),
    *("FB_geometry_metadata", "FB_ngon_encoding", "GODOT_single_root", "GRIFFEL_bim_data"),
    *("MOZ_lightmap", "MSFT_lod", "MSFT_packing_normalRoughnessMetallic"),
    "MSFT_packing_occlusionRoughnessMetallic",
}
# So do the families that are named for one of these, unless they displace the surface.
_HARMLESS_FAMILY = re.compile(
    r"(?!.*displace).*_(material|texture|light|technique|animation|audio|camera|xmp)s?(_.*)?",
    re.IGNORECASE,
)


def is_understood(name: str) -> bool:
    return name in _APPLIED or name in _HARMLESS or _HARMLESS_FAMILY.fullmatch(name) is not None
