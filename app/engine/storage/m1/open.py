"""What opening one of NeuCube M1's files amounts to: a model, settings, or samples."""

from dataclasses import replace
from pathlib import Path

from ....common.errors import InputError
from ...data.dataset import Dataset
from ...readers.m1_mat import CUBE, PARAMETERS, m1_dataset, read_structs
from ...snn.settings import Settings
from ...workflow.workflow import Workflow
from .cube import datasets_near, is_trained, m1_experiment, no_data_set
from .parameters import m1_changes


def open_m1_file(path: Path, before: Workflow) -> Workflow | Dataset:
    """A cube opens with its data set. Parameters apply to the open data."""
    structs = read_structs(path)
    if (experiment := m1_experiment(structs, path)) is not None:
        return experiment
    if is_trained(structs):
        raise no_data_set(path)
    if not {CUBE, PARAMETERS} & structs.keys():
        return m1_dataset(structs, path)
    if before.dataset is None:
        if (found := next(datasets_near(path, structs), None)) is None:
            raise InputError(
                f"“{path.name}” holds M1's parameters. Open the data that they are for first."
            )
        before = Workflow(m1_dataset(*found))
    return replace(before, settings=Settings.of("m1", m1_changes(structs, path, before.variables)))
