# /// script
# requires-python = ">=3.11"
# dependencies = ["mne==1.10.*", "nilearn==0.12.*"]
# ///
"""Makes resources/brain.csv and resources/electrodes.csv. Credits: resources/CREDITS.md.

    uv run scripts/make_brain.py FOLDER

FOLDER holds MRIcron's brodmann.nii.gz, aal.nii.gz and aal.nii.txt. Debian's mricron-data package
puts them in /usr/share/mricron/templates.
"""

import csv
import sys
from pathlib import Path

import mne
import nibabel
import numpy as np
from nibabel.affines import apply_affine
from nilearn import datasets
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

RESOURCES = Path(__file__).parent.parent / "resources"
PITCH = 10
LEAST_TISSUE = 0.2
AREA_REACH = 7  # mm; deeper neurons get no Brodmann area

# Lancaster et al. 2007, pooled transform.
MNI_TO_TALAIRACH = np.array(
    [
        [0.9357, 0.0029, -0.0072, -1.0423],
        [-0.0065, 0.9396, -0.0726, -1.3940],
        [0.0103, 0.0752, 0.8967, 3.6475],
        [0, 0, 0, 1],
    ]
)

# The start of each AAL region's name, by lobe.
LOBES = {
    "frontal": (
        "Precentral",
        "Frontal",
        "Rolandic",
        "Supp_Motor",
        "Olfactory",
        "Rectus",
        "Paracentral",
    ),
    "parietal": ("Postcentral", "Parietal", "SupraMarginal", "Angular", "Precuneus"),
    "temporal": ("Heschl", "Temporal", "Fusiform"),
    "occipital": ("Calcarine", "Cuneus", "Lingual", "Occipital"),
    "limbic": ("Cingulum", "Hippocampus", "ParaHippocampal", "Amygdala"),
    "insula": ("Insula",),
    "subcortical": ("Caudate", "Putamen", "Pallidum", "Thalamus"),
    "cerebellum and brainstem": ("Cerebelum", "Vermis"),
}


def tissue(points):
    maps = (datasets.load_mni152_gm_template(), datasets.load_mni152_wm_template())
    voxels = apply_affine(np.linalg.inv(maps[0].affine), points)
    return map_coordinates(sum(image.get_fdata() for image in maps), voxels.T, order=1)


def nearest_label(atlas, points):
    image = nibabel.load(atlas)
    labels = np.asarray(image.dataobj)
    voxels = np.argwhere(labels > 0)
    distance, nearest = KDTree(apply_affine(image.affine, voxels)).query(points)
    return labels[tuple(voxels[nearest].T)].astype(int), distance


def lobe_of(region, point):
    # AAL leaves the brainstem unlabelled, so its nearest region would mislead.
    x, y, z = point
    if abs(x) < 14 and -45 < y < -12 and z < -8:
        return "cerebellum and brainstem"
    return next(lobe for lobe, starts in LOBES.items() if region.startswith(starts))


def write(name, header, rows):
    with (RESOURCES / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_brain(atlases):
    axis = np.arange(-120, 121, PITCH)
    grid = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1).reshape(-1, 3)
    mni = apply_affine(np.linalg.inv(MNI_TO_TALAIRACH), grid)
    inside = tissue(mni) > LEAST_TISSUE
    grid, mni = grid[inside], mni[inside]
    listed = (line.split() for line in (atlases / "aal.nii.txt").read_text().splitlines())
    region_names = {int(words[0]): words[1] for words in listed if words}
    regions, _ = nearest_label(atlases / "aal.nii.gz", mni)
    lobes = [lobe_of(region_names[region], p) for region, p in zip(regions, mni, strict=True)]
    areas, distance = nearest_label(atlases / "brodmann.nii.gz", mni)
    cortical = ~np.isin(lobes, ["subcortical", "cerebellum and brainstem"])
    areas = np.where(cortical & (distance <= AREA_REACH), areas, 0)
    sides = np.array(["left", "midline", "right"])[np.sign(grid[:, 0]) + 1]
    rows = zip(*grid.T, sides, lobes, areas, strict=True)
    write("brain.csv", ["x", "y", "z", "hemisphere", "lobe", "brodmann_area"], rows)
    return grid


def write_electrodes():
    """Each electrode is moved from the scalp to the nearest point of the brain."""
    tissue_map = datasets.load_mni152_gm_template()
    surface = apply_affine(tissue_map.affine, np.argwhere(tissue_map.get_fdata() > 0.5))
    scalp = mne.channels.make_standard_montage("standard_1005").get_positions()["ch_pos"]
    _, nearest = KDTree(surface).query(1000 * np.array(list(scalp.values())))
    points = apply_affine(MNI_TO_TALAIRACH, surface[nearest]).round().astype(int)
    write("electrodes.csv", ["name", "x", "y", "z"], zip(scalp, *points.T, strict=True))


if __name__ == "__main__":
    print(len(write_brain(Path(sys.argv[1]))), "neurons")
    write_electrodes()
